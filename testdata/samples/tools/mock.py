"""A loopback stand-in for an npm registry, a Python index, a Debian archive, a Go proxy, Docker and Kubernetes.

mock.py DIR serves DIR for everything else, and writes its port to DIR/port. All packages are made up.
"""

import hashlib
import http.server
import io
import json
import os
import pathlib
import re
import subprocess
import sys
import tarfile
import zipfile

NAMES = [a + b for a in ("brass", "cedar", "flint", "moss", "slate", "wicker") for b in ("cog", "latch", "pulley", "rivet", "spindle")]
APPS = ["gateway", "scanner", "router", "labels", "billing", "tracker"]


def digest(text, length=12):
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def needs(name):
    """The packages form a binary tree under the first."""
    i = NAMES.index(name)
    return NAMES[2 * i + 1:2 * i + 3]


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return out.getvalue()


def npm_manifest(name):
    notice = {"deprecated": "mosslatch leaks handles, use slatelatch"} if name == "mosslatch" else {}
    return {"name": name, "version": "1.4.0", "dependencies": {n: "^1.0.0" for n in needs(name)}} | notice


def npm_tarball(name):
    out, body = io.BytesIO(), json.dumps(npm_manifest(name)).encode()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(body)
        archive.addfile(entry, io.BytesIO(body))
    return out.getvalue()


def write_packages(base):
    def write(path, body):
        pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(path).write_bytes(body if isinstance(body, bytes) else body.encode())

    os.mkdir("debian")
    for name in NAMES:
        tarball = npm_tarball(name)
        write(f"npm/-/{name}-1.4.0.tgz", tarball)
        dist = {"tarball": f"{base}/npm/-/{name}-1.4.0.tgz", "shasum": hashlib.sha1(tarball).hexdigest()}
        write(f"npm/{name}", json.dumps({"name": name, "dist-tags": {"latest": "1.4.0"}, "versions": {"1.4.0": npm_manifest(name) | {"dist": dist}}}))

        info = f"{name}-1.4.0.dist-info"
        write(f"simple/{name}/{name}-1.4.0-py3-none-any.whl", zipped({
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.4.0\n" + "".join(f"Requires-Dist: {n}>=1.0\n" for n in needs(name)),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", f"{info}/RECORD": ""}))

        module = f"example.test/{name}"
        mod = f"module {module}\n" + "".join(f"require example.test/{n} v1.4.0\n" for n in needs(name))
        write(f"go/{module}/@v/list", "v1.4.0\n")
        write(f"go/{module}/@v/v1.4.0.info", '{"Version":"v1.4.0"}')
        write(f"go/{module}/@v/v1.4.0.mod", mod)
        write(f"go/{module}/@v/v1.4.0.zip", zipped({
            f"{module}@v1.4.0/go.mod": mod,
            f"{module}@v1.4.0/a.go": f"package {name}\n" + "".join(f'import _ "example.test/{n}"\n' for n in needs(name))}))

        depends = f"Depends: {', '.join(needs(name))}\n" if needs(name) else ""
        write(f"stage/{name}/DEBIAN/control", f"Package: {name}\nVersion: 1.4.0-1\nArchitecture: all\nMaintainer: Yard <yard@example.test>\n{depends}Description: a part\n")
        subprocess.run(["dpkg-deb", "-b", f"stage/{name}", "debian"], check=True, stdout=subprocess.DEVNULL)
    write("debian/Packages", subprocess.check_output(["dpkg-scanpackages", "."], cwd="debian", stderr=subprocess.DEVNULL))


def pod_table():
    rows = []
    for i in range(42):
        app = APPS[i // 7]
        ready, status, restarts = {23: ("0/1", "CrashLoopBackOff", "14 (2m ago)"), 31: ("0/1", "Pending", "0")}.get(i, ("1/1", "Running", "0"))
        name = f"{app}-{digest(app, 9)}-{digest(str(i), 5)}"
        rows.append({"cells": [name, ready, status, restarts, "6d4h", f"192.0.2.{10 + i}", f"node-{i % 3}.example.test", "<none>", "<none>"],
                     "object": {"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": {"name": name}}})
    heads = ["Name", "Ready", "Status", "Restarts", "Age", "IP", "Node", "Nominated Node", "Readiness Gates"]
    return {"kind": "Table", "apiVersion": "meta.k8s.io/v1", "columnDefinitions": [{"name": h, "type": "string"} for h in heads], "rows": rows}


def containers():
    return [{"Id": digest(str(i), 64), "Names": [f"/parcels-{APPS[i // 3]}-{i % 3 + 1}"], "Image": f"registry.example.test/parcels/{APPS[i // 3]}:2.8.1",
             "Command": "/app/serve", "Created": 1700000000, "Ports": [{"PrivatePort": 8080, "Type": "tcp"}],
             "Status": "Exited (137) 9 minutes ago" if i == 10 else "Up 3 days (healthy)"} for i in range(18)]


def pull():
    steps = ["Pulling fs layer", "Waiting", "Verifying Checksum", "Download complete", "Pull complete"]
    return ([{"status": "Pulling from parcels/router", "id": "2.8.1"}]
            + [{"status": step, "id": digest(f"layer{i}"), "progressDetail": {}} for step in steps for i in range(11)]
            + [{"status": "Digest: sha256:" + digest("router", 64)}, {"status": "Status: Downloaded newer image for registry.example.test/parcels/router:2.8.1"}])


# Each answer is a list of JSON documents, one to a line.
API = {
    "/_ping": [],
    "/containers/json": [containers()],
    "/images/create": pull(),
    "/api": [{"kind": "APIVersions", "versions": ["v1"]}],
    "/apis": [{"kind": "APIGroupList", "groups": []}],
    "/api/v1": [{"kind": "APIResourceList", "groupVersion": "v1", "resources": [{"name": "pods", "kind": "Pod", "namespaced": True, "verbs": ["list"]}]}],
    "/api/v1/namespaces/default/pods": [pod_table()],
}


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        answer = API.get(re.sub(r"^/v1\.\d+|\?.*", "", self.path))
        if answer is None:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Api-Version", "1.45")
        self.end_headers()
        return self.wfile.write("".join(json.dumps(item) + "\n" for item in answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


os.chdir(sys.argv[1])
http.server.ThreadingHTTPServer.request_queue_size = 64
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
write_packages(f"http://127.0.0.1:{server.server_port}")
pathlib.Path("port").write_text(str(server.server_port))
server.serve_forever()
