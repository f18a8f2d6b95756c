"""Small bills of materials, and what `who_ships` makes of them."""

import json


def component(spelt, **more):
    """An npm package, from `name@version`."""
    name, _, version = spelt.rpartition("@")
    return {"bom-ref": spelt, "name": name, "version": version, "purl": f"pkg:npm/{spelt}", **more}


def cyclonedx(subject, needs="", components=(), root_type="application", **more):
    """`needs` is pairs such as `root>a@1 a@1>b@2`. Each name with a version becomes a component."""
    pairs = [pair.split(">") for pair in needs.split()]
    given = {each["bom-ref"]: each for each in components}
    listed = {end: component(end) for pair in pairs for end in pair if "@" in end and "#" not in end} | given
    root = {"bom-ref": "root", "type": root_type, "name": subject, "version": "1"}
    document = {
        "bomFormat": "CycloneDX",
        "metadata": {"component": root} if subject else {},
        "components": list(listed.values()),
        "dependencies": [{"ref": one, "dependsOn": [other]} for one, other in pairs],
    }
    return json.dumps(document | more, indent=1)


def spdx(subject, packages, relationships, **more):
    """`packages` gives each id's package URL, and `relationships` is lines such as `root DEPENDS_ON a`."""
    listed = [
        {"SPDXID": id_, "name": id_, "externalRefs": [{"referenceType": "purl", "referenceLocator": url}]}
        for id_, url in packages.items()
    ]
    fields = ("spdxElementId", "relationshipType", "relatedSpdxElement")
    document = {
        "spdxVersion": "SPDX-2.3",
        "name": subject,
        "documentDescribes": ["root"],
        "packages": [{"SPDXID": "root", "name": subject}, *listed],
        "relationships": [dict(zip(fields, line.split(), strict=True)) for line in relationships],
    }
    return json.dumps(document | more, indent=1)


def shippers(graph, package, **arguments):
    """Each row's name and versions, with a star where it is only for development."""
    rows = graph.call("who_ships", package=package, **arguments).rows
    return {row["name"] + "*" * row["development"]: row["versions"] for row in rows}


def chain(row):
    return [hop["target"] for hop in row["path"]]
