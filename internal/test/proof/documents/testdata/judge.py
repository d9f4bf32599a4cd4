"""Turns JSON and text into binary, with a line of JSON for each request and answer. See python.go."""

import base64
import json
import sys

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format


def load(schema: bytes) -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(schema).file:
        pool.Add(file)
    return pool


def read(pool: descriptor_pool.DescriptorPool, name: str, is_json: bool, document: str) -> dict[str, str]:
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))()
    try:
        (json_format if is_json else text_format).Parse(document, message, descriptor_pool=pool)
    except (json_format.ParseError, text_format.ParseError) as refusal:
        return {"refusal": str(refusal)}
    return {"binary": base64.b64encode(message.SerializePartialToString()).decode()}


for line in sys.stdin.buffer:
    request, answer = json.loads(line), {}
    if "schema" in request:
        pool = load(base64.b64decode(request["schema"]))
    else:
        answer = read(pool, request["type"], request["json"], request["document"])
    print(json.dumps(answer), flush=True)
