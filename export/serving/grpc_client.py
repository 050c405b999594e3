"""Translate standard input through TensorFlow Serving's gRPC API. It needs tensorflow-serving-api.

python grpc_client.py localhost:8500 enfr < text.en > text.fr
"""

import itertools
import sys

import grpc
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

ROWS = 64  # in one request

service = prediction_service_pb2_grpc.PredictionServiceStub(grpc.insecure_channel(sys.argv[1]))
failed = False
numbered = enumerate(sys.stdin.buffer, start=1)
while rows := dict(itertools.islice(numbered, ROWS)):
    request = predict_pb2.PredictRequest(model_spec={"name": sys.argv[2], "signature_name": "serving_default"})
    request.inputs["text"].CopyFrom(tf.make_tensor_proto([line.rstrip(b"\r\n") for line in rows.values()], tf.string))
    try:
        outputs = service.Predict(request, timeout=600).outputs
    except grpc.RpcError as error:
        sys.exit(f"The call failed with {error.code().name}: {error.details()}")
    for number, text, status in zip(rows, outputs["translation"].string_val, outputs["status"].string_val, strict=True):
        print(text.decode())
        if status != b"ok":  # the request as a whole still succeeds
            print(f"Line {number}: {status.decode()}", file=sys.stderr)
            failed = True
sys.exit(int(failed))
