"""The web page: plain files in `static/`, and the few routes that only it uses."""
