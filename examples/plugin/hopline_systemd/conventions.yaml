# A service with one of these libraries needs the service that runs this image.
servers:
  dbus:
    images: [dbus-broker]
    clients: [dbus-python, dbus-next]
