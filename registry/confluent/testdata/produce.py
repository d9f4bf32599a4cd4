"""Prints produced.json: what Confluent's Python serializer registers and writes.

Needs protoc on $PATH, and confluent-kafka with its protobuf extras.
"""
import base64, json, os, subprocess, sys, tempfile

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import json_format
from google.type import money_pb2

with tempfile.TemporaryDirectory() as out:
    subprocess.run(["protoc", "-I.", "-I../builtin", "-I" + os.path.dirname(money_pb2.__file__) + "/../..",
                    "--python_out", out, "order.proto", "buyer.proto", "town.proto"], check=True)
    sys.path.append(out)
    sys.modules["confluent"] = sys.modules[meta_pb2.__package__]
    sys.modules["confluent.meta_pb2"] = meta_pb2
    import order_pb2

client = SchemaRegistryClient.new_client({"url": "mock://"})
values = []
for message in (
    order_pb2.Order(id="A1", buyer={"name": "Al", "town": {"name": "Oban"}},
                    price={"currency_code": "GBP", "units": 3}, placed={"seconds": 86400}),
    order_pb2.Order(),
    order_pb2.Refund(id="R1"),
    order_pb2.Refund.Line(count=2),
):
    value = ProtobufSerializer(type(message), client)(message, SerializationContext("orders", MessageField.VALUE))
    values.append({"type": message.DESCRIPTOR.full_name, "json": json_format.MessageToDict(message),
                   "value": base64.b64encode(value).decode()})

schemas = []
for subject in client.get_subjects():
    found = client.get_latest_version(subject)
    schemas.append({"subject": subject, "version": found.version, "id": found.schema_id, **found.schema.to_dict()})
print(json.dumps({"schemas": sorted(schemas, key=lambda s: s["id"]), "values": values}, indent=1))
