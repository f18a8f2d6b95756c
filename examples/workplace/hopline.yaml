# Everything in data/ is fictional.
graph: data
pack: pack.yaml
