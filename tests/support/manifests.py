"""Small Kubernetes manifests and Spring projects, written as a repository would have them."""

import yaml


def workload(
    name, env=None, *, kind="Deployment", image=None, namespace=None, labels=None, pod=None, **container
):
    """A workload whose pods have the label `app: NAME`. `pod` adds to their spec, and the rest to the container."""
    variables = [{"name": key, "value": value} for key, value in (env or {}).items()]
    containers = [{"name": "main", "image": image or f"example/{name}:1", "env": variables, **container}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **(pod or {})}}
    return manifest(kind, name, {"template": template}, "apps/v1", namespace=namespace, labels=labels)


def service(name, selects=None, namespace=None):
    return manifest("Service", name, {"selector": {"app": selects or name}}, namespace=namespace)


def config_map(name, data):
    return manifest("ConfigMap", name, None) + yaml.safe_dump({"data": data})


def manifest(kind, name, spec, version="v1", **metadata):
    metadata = {"name": name, **{key: value for key, value in metadata.items() if value}}
    content = {"apiVersion": version, "kind": kind, "metadata": metadata, **({"spec": spec} if spec else {})}
    return "---\n" + yaml.safe_dump(content, sort_keys=False)


def spring(name, *libraries, annotations="", settings="", code=""):
    """The files of a Spring Boot application in a folder of its name."""
    return {
        **maven(name, *libraries),
        f"{name}/src/main/resources/application.properties": f"spring.application.name={name}\n{settings}",
        f"{name}/src/main/java/App.java": f"@SpringBootApplication {annotations}\nclass App {{\n{code}\n}}\n",
    }


def maven(name, *libraries):
    needs = "".join(f"<dependency><artifactId>{library}</artifactId></dependency>\n" for library in libraries)
    pom = f"<project><artifactId>{name}</artifactId><dependencies>\n{needs}</dependencies></project>"
    return {f"{name}/pom.xml": pom}
