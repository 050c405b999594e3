"""The two messages that tensorflow-serving-api leaves out, with the fields that our files may use.

Names and types are those in the server's session_bundle_config.proto and monitoring_config.proto.
"""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, wrappers_pb2

Field = descriptor_pb2.FieldDescriptorProto
_SIZES = "max_batch_size max_execution_batch_size batch_timeout_micros max_enqueued_batches num_batch_threads"
_MESSAGES = {
    "BatchingParameters": {key: {"type_name": ".google.protobuf.Int64Value"} for key in _SIZES.split()}
    | {"enable_large_batch_splitting": {"type_name": ".google.protobuf.BoolValue"}},
    "PrometheusConfig": {"enable": {"type": Field.TYPE_BOOL}, "path": {"type": Field.TYPE_STRING}},
    "MonitoringConfig": {"prometheus_config": {"type_name": ".PrometheusConfig"}},
}


def message_of(name):
    file = descriptor_pb2.FileDescriptorProto(name="server.proto", dependency=[wrappers_pb2.DESCRIPTOR.name])
    for message, fields in _MESSAGES.items():
        added = file.message_type.add(name=message)
        for number, (field, kind) in enumerate(fields.items(), start=1):
            added.field.add(name=field, number=number, label=Field.LABEL_OPTIONAL, **kind)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(wrappers_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))()
