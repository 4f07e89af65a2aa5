"""A real nginx on loopback, as a remote cache."""

import socket
import subprocess
from contextlib import contextmanager

from tests.support.probes import soon

NGINX = """\
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
  access_log access.log;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  server {
    listen 127.0.0.1:PORT;
    root cache; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
  }
}
"""


@contextmanager
def http_cache(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "cache").mkdir(parents=True)
    (folder / "nginx.conf").write_text(NGINX.replace("PORT", str(port)))
    argv = ["/usr/sbin/nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(argv) as nginx:
        try:
            assert soon((folder / "nginx.pid").exists)
            yield f"http://127.0.0.1:{port}"
        finally:
            nginx.terminate()
