"""What TensorFlow Serving will ask of an export."""

import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
import requests
import tensorflow as tf
from google.protobuf import text_format
from server_protos import message_of
from session_loader import Session, meta_graph
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2, prediction_service_pb2_grpc
from tensorflow_serving.config import model_server_config_pb2

import nmt_keras
from nmt_keras import NmtError
from nmt_keras.exporters import versions
from nmt_keras.server import serving_api
from nmt_keras.text import status

SERVING = Path(__file__).parent.parent.parent / "export/serving"
EN_FR = versions.Languages("en", "fr")


@pytest.fixture(scope="session")
def session(exported):
    return Session(exported)


@pytest.fixture(scope="session")
def python(family):
    return nmt_keras.load(family, "tensorflow")


def encoded(texts):
    return [text.encode() for text in texts]


def test_concurrent_calls_through_the_cpp_loader_each_get_their_own(session, python, sources):
    calls = [sources[start : start + 1 + start % 7] for start in range(32)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda texts: session.run(encoded(texts))["translation"], calls))
    assert results == [python.translate(texts) for texts in calls]


def test_the_n_best_signature_equals_python(session, python, sources):
    texts, beam = (
        [*sources[:8], "", " ".join(sources[:3]), "See <b>https://a.org</b>, 1234."],
        python.config.search.beam,
    )
    result = session.run(encoded(texts), "n_best")
    for row, found in enumerate(python.translate_n_best(texts, beam)):
        assert result["count"][row] == len(found) and result["status"][row] == found[0].status
        assert result["translations"][row] == [each.text for each in found] + [""] * (beam - len(found))
        np.testing.assert_allclose(result["scores"][row][: len(found)], [each.score for each in found], atol=1e-3)
    assert max(result["count"]) == beam and np.isfinite(result["scores"]).all()


@pytest.mark.parametrize(("signature", "output"), [("serving_default", "translation"), ("n_best", "translations")])
def test_bad_rows_say_so_and_spare_their_neighbours(session, sources, signature, output):
    good = sources[0].encode()
    result = session.run([b"", b"\xff\xfe", good, b"a " * 600_000, b"\xed\xa0\x80", b"\0"], signature)
    assert result[output][2] == session.run([good], signature)[output][0]
    assert result["status"] == ["ok", status.NOT_UTF8, "ok", status.TOO_LONG, status.NOT_UTF8, "ok"]
    assert all(column == [] for column in session.run([], signature).values())


def test_every_op_and_attribute_is_in_the_servers_tensorflow(exported):
    lines = (Path(__file__).parent / "ops-2.20.txt").read_text().splitlines()
    registry = {name: set(attributes) for name, *attributes in map(str.split, lines)}
    graph = meta_graph(exported).graph_def
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    assert {"SentencepieceTokenizeOp", "TopKV2"} <= {node.op for node in nodes}
    for node in nodes:
        assert {name for name in node.attr if not name.startswith("_")} <= registry[node.op], node.op
        assert not re.search("PyFunc|Xla|Cudnn", node.op)
    assert not any(each.attr["_XlaMustCompile"].b for each in (*nodes, *graph.library.function))


def test_each_weight_is_stored_once_in_float32(exported, python):
    reader = tf.train.load_checkpoint(str(exported / "variables/variables"))
    stored = {name: dtype for name, dtype in reader.get_variable_to_dtype_map().items() if dtype != tf.string}
    assert set(stored.values()) == {tf.float32}
    assert sum(reader.get_tensor(name).size for name in stored) == python.model.count_params()


def test_the_warm_up_requests_parse_and_run_both_signatures(exported, session):
    records = tf.data.TFRecordDataset(str(exported / "assets.extra/tf_serving_warmup_requests")).as_numpy_iterator()
    asked = [prediction_log_pb2.PredictionLog.FromString(record).predict_log.request for record in records]
    assert {request.model_spec.signature_name for request in asked} == {"serving_default", "n_best"}
    for request in asked:
        texts = tf.make_ndarray(request.inputs["text"]).tolist()
        assert len(session.run(texts, request.model_spec.signature_name)["status"]) == len(texts)


def test_an_export_carries_its_model_card(exported, family):
    card = (exported / "assets.extra/model_card.md").read_text()
    assert card.startswith((family / "README.md").read_text()) and "Trained on" in card


def test_nmt_serve_describes_the_same_signatures(exported, family, serving):
    with serving("--model", family) as server:
        described = requests.get(f"{server.url}/v1/models/{family.name}/metadata").json()
    real = meta_graph(exported).signature_def
    for name in serving_api.SIGNATURES:
        for side in ("inputs", "outputs"):
            ours = described["metadata"]["signature_def"]["signature_def"][name][side]
            assert {
                key: (t["dtype"], [int(d["size"]) for d in t["tensor_shape"]["dim"]]) for key, t in ours.items()
            } == {
                key: (
                    f"DT_{tf.as_dtype(t.dtype).name.upper()}".replace("FLOAT32", "FLOAT"),
                    [d.size for d in t.tensor_shape.dim],
                )
                for key, t in getattr(real[name], side).items()
            }


def test_a_translation_that_is_cut_short_says_so_and_any_user_can_read_the_export(run, sources, tmp_path):
    translator = nmt_keras.load(run, "tensorflow", length_ratio=0.01, length_margin=2)
    umask = os.umask(0o077)
    try:
        folder = translator.export(tmp_path / "enfr")
    finally:
        os.umask(umask)
    for path in (folder.parent, *folder.parent.rglob("*")):
        assert path.stat().st_mode & stat.S_IROTH and (path.is_file() or path.stat().st_mode & stat.S_IXOTH)
    texts = [sources[0], "42"]
    assert Session(folder).run(encoded(texts))["status"] == [status.STOPPED, "ok"]
    assert [found[0].status for found in translator.translate_n_best(texts, 1)] == [status.STOPPED, "ok"]


def publish(out, version=None, languages=EN_FR):
    with versions.draft_in(out) as draft:
        assert not draft.name.isdecimal()
        return versions.publish(draft, version, languages)


def test_versions_count_up_and_simultaneous_exports_get_one_each(tmp_path):
    assert publish(tmp_path, 9) == tmp_path / "9"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(publish, [tmp_path] * 16))
    assert sorted(int(path.name) for path in tmp_path.iterdir()) == list(range(9, 26))
    with pytest.raises(NmtError, match="exists"):
        publish(tmp_path, 9)


def test_a_folder_of_versions_keeps_to_one_language_pair(translator, tmp_path):
    publish(tmp_path / "a")
    publish(tmp_path / "a", languages=versions.Languages("English", "fra"))
    publish(tmp_path / "b", languages=versions.Languages("fr", "en"))
    with pytest.raises(NmtError, match="translates fr to en, and this model en to fr"):
        translator.export(tmp_path / "b")
    assert [path.name for path in (tmp_path / "b").iterdir()] == ["1"]


def test_a_version_is_no_folder_of_versions(translator, savedmodel):
    with pytest.raises(NmtError, match="one version"):
        translator.export(savedmodel)


def test_the_configuration_files_parse():
    models, batching, monitoring = (
        text_format.Parse((SERVING / f"{name}.config").read_text(), message)
        for name, message in {
            "models": model_server_config_pb2.ModelServerConfig(),
            "batching": message_of("BatchingParameters"),
            "monitoring": message_of("MonitoringConfig"),
        }.items()
    )
    assert models.model_config_list.config[0].base_path == "/models/enfr" and monitoring.prometheus_config.enable
    assert (
        batching.max_batch_size.value <= batching.max_execution_batch_size.value * batching.max_enqueued_batches.value
    )
    named = re.findall(r"/config/(\S+)", (SERVING / "compose.yaml").read_text())
    assert sorted(named) == sorted(path.name for path in SERVING.glob("*.config"))


def client(name, *arguments, lines):
    command = [sys.executable, SERVING / f"{name}_client.py", *arguments]
    return subprocess.run(command, input=b"\n".join(lines) + b"\n", capture_output=True)


def test_the_grpc_client_checks_status(savedmodel, float_translator, sources):
    session = Session(savedmodel)

    class StandIn(prediction_service_pb2_grpc.PredictionServiceServicer):
        def Predict(self, request, context):
            outputs = session.run(tf.make_ndarray(request.inputs["text"]).tolist(), request.model_spec.signature_name)
            return predict_pb2.PredictResponse(outputs={k: tf.make_tensor_proto(v) for k, v in outputs.items()})

    server = grpc.server(ThreadPoolExecutor(1))
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(StandIn(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    done = client("grpc", f"127.0.0.1:{port}", "enfr", lines=[*encoded(sources[:70]), b"\xff"])
    server.stop(0)
    assert done.stdout.decode().splitlines() == [*float_translator.translate(sources[:70]), ""]
    assert done.returncode == 1 and b"Line 71: not UTF-8" in done.stderr


def test_the_rest_client_checks_status(server, translator, sources):
    done = client("rest", f"{server}/v1/models/enfr", lines=[sources[0].encode(), b"a " * 600_000, b"\xff"])
    assert done.stdout.decode().splitlines() == [*translator.translate(sources[:1]), "", ""]
    assert done.returncode == 1 and b"Line 2: over the limit" in done.stderr and b"Line 3: not UTF-8" in done.stderr


@pytest.mark.skipif(not shutil.which("tensorflow_model_server"), reason="tensorflow_model_server is not on PATH")
def test_the_real_server(exported, python, sources):
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        grpc_port, rest_port = first.getsockname()[1], second.getsockname()[1]
    flags = {"port": grpc_port, "rest_api_port": rest_port, "model_name": "enfr", "model_base_path": exported.parent}
    flags |= {"enable_batching": "true", "batching_parameters_file": SERVING / "batching.config"}
    url = f"http://127.0.0.1:{rest_port}/v1/models/enfr"
    with subprocess.Popen(["tensorflow_model_server", *(f"--{k}={v}" for k, v in flags.items())]) as process:
        try:
            for _ in range(120):
                assert process.poll() is None
                if client("rest", url, lines=[b""]).returncode == 0:
                    break
                time.sleep(1)
            for arguments in (("rest", url), ("grpc", f"127.0.0.1:{grpc_port}", "enfr")):
                done = client(*arguments, lines=encoded(sources[:70]))
                assert done.stdout.decode().splitlines() == python.translate(sources[:70]), done.stderr
        finally:
            process.kill()
