import base64
import http.client
import json
import shutil
import signal
import socket
import time
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

import nmt_keras
from nmt_keras.text import status

PREDICT = "/v1/models/enfr:predict"


def connection(url):
    return http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=30)


def half_sent(url, body):
    """A request that the server has let in, and that lacks its last byte."""
    opened = connection(url)
    opened.request("POST", PREDICT, body[:-1], {"Content-Length": str(len(body)), "Expect": "100-continue"})
    assert opened.sock.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"
    return opened


def test_each_family_is_served_as_python_translates_it(serving, family, sources):
    translator = nmt_keras.load(family)
    with serving("--model", family) as server:
        url = f"{server.url}/v1/models/{family.name}:predict"
        for text in [*sources[:5], "", "See https://a.org. Then <b>go</b>."]:
            ((best,),) = translator.translate_n_best([text], 1)
            (row,) = requests.post(url, json={"instances": [text]}).json()["predictions"]
            assert row == {"translation": best.text, "score": pytest.approx(best.score), "status": best.status}
        aligned = requests.post(
            f"{server.url}/models/{family.name}/align", json={"text": sources[0], "translation": "Le chat"}
        )
        assert aligned.status_code == (400 if family.name.startswith("capstone") else 200)


def test_it_listens_on_loopback_and_is_healthy(server):
    assert server.startswith("http://127.0.0.1:")
    assert requests.get(f"{server}/health").json() == {"status": "ok"}
    for path in ("/v1/models/enfr", "/v1/models/enfr/versions/1"):
        assert requests.get(server + path).json()["model_version_status"][0]["state"] == "AVAILABLE"


def test_row_and_column_forms_agree(server, translator, sources):
    texts = sources[:2]
    as_base64 = [{"b64": base64.b64encode(text.encode()).decode()} for text in texts]
    for rows in (texts, [{"text": text} for text in texts], as_base64):
        predictions = requests.post(server + PREDICT, json={"instances": rows}).json()["predictions"]
        assert [row["translation"] for row in predictions] == translator.translate(texts)
    for column in (texts, {"text": texts}, as_base64):
        outputs = requests.post(server + PREDICT, json={"inputs": column}).json()["outputs"]
        assert outputs == {name: [row[name] for row in predictions] for name in ("translation", "score", "status")}


def test_n_best_lists_are_as_wide_as_the_beam(server, translator, sources):
    body = {"signature_name": "n_best", "instances": [sources[0], "42"]}
    first, second = requests.post(server + PREDICT, json=body).json()["predictions"]
    assert first["translations"][: first["count"]] == [
        each.text for each in translator.translate_n_best(sources[:1], 4)[0]
    ]
    assert second == {"translations": ["42", "", "", ""], "scores": [0, -1e9, -1e9, -1e9], "count": 1, "status": "ok"}


def test_bad_rows_get_a_status(server, translator, sources):
    body = {"inputs": ["\ud800", {"b64": "/w=="}, sources[0], "a " * 600_000]}
    outputs = requests.post(server + PREDICT, json=body).json()["outputs"]
    assert outputs["status"] == [status.NOT_UTF8, status.NOT_UTF8, "ok", status.TOO_LONG]
    assert outputs["translation"] == ["", "", *translator.translate(sources[:1]), ""]


MALFORMED = [
    *(b"", b"{", b"[]", b"\xff", b"[" * 100_000, b"{}", b'{"instances": []}', b'{"instances": "a"}'),
    *(b'{"instances": [1]}', b'{"instances": [null]}', b'{"instances": [["a"]]}', b'{"instances": [{"txt": "a"}]}'),
    *(b'{"instances": [{"b64": 1}]}', b'{"instances": [{"b64": "?"}]}', b'{"instances": ["a"], "inputs": ["a"]}'),
    *(b'{"inputs": ["a"], "signature_name": ["a"]}', b'{"inputs": ["a"], "signature_name": "other"}'),
    *(b'{"q": 1, "source": "en", "target": "fr"}', b'{"q": "\\ud800", "source": "en", "target": "fr"}'),
    *(
        b'{"q": "a", "source": "\\ud800", "target": "fr"}',
        b'{"q": "a", "source": "en", "target": "fr", "format": "\\ud800"}',
    ),
    *(b'{"text": "", "translation": ""}', b'{"text": "\\ud800", "translation": "a"}'),
]


@pytest.mark.parametrize("path", [PREDICT, "/translate", "/models/enfr/align"])
@pytest.mark.parametrize("kind", ["application/json", "multipart/form-data; boundary=x", "text/plain"])
def test_a_malformed_request_gets_400_and_a_message(server, path, kind):
    for body in MALFORMED:
        response = requests.post(server + path, body, headers={"Content-Type": kind})
        assert (response.status_code, list(response.json())) == (400, ["error"]), body[:80]


@pytest.mark.parametrize("path", ["/v1/models/other", "/v1/models/enfr/versions/2", "/v1/models/%ff/metadata", "/a"])
def test_what_is_not_there_gets_404_and_a_message(server, path):
    response = requests.get(server + path)
    assert (response.status_code, list(response.json())) == (404, ["error"])


def test_a_public_name_is_refused_on_loopback(server):
    for host, code in [("localhost:1", 200), ("[::1]:1", 200), ("translator", 200), ("example.org:1", 403)]:
        assert requests.get(f"{server}/languages", headers={"Host": host}).status_code == code


def test_concurrent_clients_each_get_their_own(server, sources):
    texts = [f"{source} {number + 1000}" for number, source in enumerate(sources)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda text: requests.post(server + PREDICT, json={"inputs": [text]}).json(), texts))
    assert all(text[-4:] in each["outputs"]["translation"][0] for text, each in zip(texts, answers, strict=True))


def test_a_real_libretranslate_client(server, translator, sources):
    client, (expected,) = LibreTranslateAPI(server + "/"), translator.translate(sources[:1])
    assert client.translate(sources[0], "en", "fr") == client.translate(sources[0], "auto", "fr-CA") == expected
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["fr"]},
        {"code": "fr", "name": "French", "targets": []},
    ]
    with pytest.raises(urllib.error.HTTPError, match="400"):
        client.translate(sources[0], "fr", "en")


def test_libretranslates_other_forms(server, translator, sources):
    url, asked = f"{server}/translate", {"source": "en", "target": "fr", "api_key": ""}
    lists = [[each.text for each in found] for found in translator.translate_n_best(sources[:2], 3)]
    assert requests.post(url, json=asked | {"q": sources[:2], "alternatives": 2}).json() == {
        "translatedText": [found[0] for found in lists],
        "alternatives": [found[1:] for found in lists],
    }
    multipart = {name: (None, value) for name, value in (asked | {"q": "🍲 €"}).items()}
    for sent in (
        {"files": multipart},
        {"params": asked | {"q": "🍲 €"}},
        {"data": "source=en&target=fr&q=🍲 €".encode()},
    ):
        assert requests.post(url, **sent).json() == {"translatedText": "🍲 €"}


def test_several_models_are_chosen_by_name_or_by_language(serving, nmt, run, tmp_path):
    pairs = [(f"katze {word}", f"chat {word}") for word in map("".join, zip("abcdefghij" * 3, "klm" * 10, strict=True))]
    nmt_keras.train(pairs, source="de", target="fr", out=tmp_path / "defr", preset="dictionary")
    with serving("--model", run, "--model", tmp_path / "defr") as server:
        url = f"{server.url}/translate"
        assert requests.post(url, {"q": "katze", "source": "de", "target": "fr"}).json() == {"translatedText": "chat"}
        assert "Name the source" in requests.post(url, {"q": "a", "source": "auto", "target": "fr"}).json()["error"]
        assert requests.post(f"{server.url}/v1/models/defr:predict", json={"inputs": ["katze"]}).ok
        assert requests.post(f"{server.url}/models/defr/align", json={"text": "katze", "translation": "chat"}).ok
        assert "Cannot listen" in nmt("serve", "--model", run, "--port", server.url.split(":")[2], check=False).stderr
    assert "Two model folders" in nmt("serve", "--model", run, "--model", run, "--port=0", check=False).stderr


def test_a_large_body_gets_413_however_it_is_sent(server):
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(server + PREDICT, b" " * 20_000_000)
    assert requests.post(server + PREDICT, (b" " * 100_000 for _ in range(30))).status_code == 413
    unsent = connection(server)
    unsent.request("POST", PREDICT, headers={"Content-Length": str(10**12)})
    assert "limit" in json.load(unsent.getresponse())["error"]


def test_a_full_queue_gets_503_and_sigterm_lets_open_requests_finish_and_no_text_is_logged(serving, run, sources):
    body = json.dumps({"instances": ["A secret.", *sources]}).encode()
    with serving("--model", run, "--max-queue=2") as server:
        requests.post(
            f"{server.url}/translate?q=secret", b"secret", headers={"Content-Type": "multipart/a; boundary=b"}
        )
        opened = [half_sent(server.url, body) for _ in range(2)]
        refused = requests.post(server.url + PREDICT, body)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert requests.get(f"{server.url}/health").ok
        server.send_signal(signal.SIGTERM)
        with pytest.raises(requests.ConnectionError):
            for _ in range(300):
                requests.get(f"{server.url}/health")
                time.sleep(0.1)
        for each in opened:
            each.send(body[-1:])
            assert len(json.load(each.getresponse())["predictions"]) == len(sources) + 1
        assert server.wait(30) == 0 and server.stdout.read() == ""


def test_new_weights_in_the_folder_change_no_answer(serving, run, translator, sources, tmp_path):
    copy = shutil.copytree(run, tmp_path / "enfr")
    with serving("--model", copy) as server:
        (copy / "model.weights.h5").write_bytes(b"")
        outputs = requests.post(server.url + PREDICT, json={"inputs": sources[:1]}).json()["outputs"]
        assert (
            "Restart" in requests.post(f"{server.url}/models/enfr/align", json={"text": "a", "translation": "b"}).text
        )
    assert outputs["translation"] == translator.translate(sources[:1])


def test_only_named_sites_may_read_answers(serving, server, run):
    headers = {"Origin": "https://example.org"}
    assert "Access-Control-Allow-Origin" not in requests.get(f"{server}/languages", headers=headers).headers
    with serving("--model", run, "--allow-origin", headers["Origin"]) as other:
        answer = requests.get(f"{other.url}/languages", headers=headers)
    assert answer.headers["Access-Control-Allow-Origin"] == headers["Origin"]
