"""Translate standard input through TensorFlow Serving or `nmt serve`, with Python's own library alone.

python rest_client.py http://localhost:8501/v1/models/enfr < text.en > text.fr
"""

import base64
import itertools
import json
import sys
import urllib.error
import urllib.request

ROWS = 64  # in one request

failed = False
numbered = enumerate(sys.stdin.buffer, start=1)
while rows := dict(itertools.islice(numbered, ROWS)):
    # Plain strings work too. In base64, a line that is not UTF-8 fails alone, and not with its whole request.
    instances = [{"b64": base64.b64encode(line.rstrip(b"\r\n")).decode()} for line in rows.values()]
    body = json.dumps({"instances": instances}).encode()
    request = urllib.request.Request(f"{sys.argv[1]}:predict", body, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request, timeout=600) as response:
            predictions = json.load(response)["predictions"]
    except urllib.error.HTTPError as error:
        sys.exit(f"The server answered {error.code}: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"The server did not answer: {error}")
    for number, row in zip(rows, predictions, strict=True):
        print(row["translation"])
        if row["status"] != "ok":  # the request as a whole still succeeds
            print(f"Line {number}: {row['status']}", file=sys.stderr)
            failed = True
sys.exit(int(failed))
