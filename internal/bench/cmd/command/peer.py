"""The Python side of the command benchmark: peer.py WORK FILE.

The benchmark puts the modules that protoc generates beside this file. Each piece of
work imports only what it uses.
"""
import struct
import sys
from pathlib import Path


def read_model(path: str):
    from onnx.onnx_ml_pb2 import ModelProto

    return ModelProto.FromString(Path(path).read_bytes())


def op_types(path: str) -> None:
    sys.stdout.write("".join(f'"{node.op_type}"\n' for node in read_model(path).graph.node))


def set_opset(path: str) -> None:
    model = read_model(path)
    model.opset_import[0].version = 19
    sys.stdout.buffer.write(model.SerializeToString())


def read_tensor(path: str):
    from onnx.onnx_ml_pb2 import TensorProto

    return TensorProto.FromString(Path(path).read_bytes())


def zero_all(path: str) -> None:
    tensor = read_tensor(path)
    tensor.float_data[:] = [0.0] * len(tensor.float_data)
    sys.stdout.buffer.write(tensor.SerializeToString())


def zero_negative(path: str) -> None:
    tensor = read_tensor(path)
    tensor.float_data[:] = [0.0 if x < 0 else x for x in tensor.float_data]
    sys.stdout.buffer.write(tensor.SerializeToString())


def clear_names(path: str) -> None:
    def clear(message) -> None:
        for field, value in message.ListFields():
            if field.name == "name":
                message.ClearField("name")
            elif field.message_type:
                for inner in value if field.is_repeated else (value,):
                    clear(inner)

    model = read_model(path)
    clear(model)
    sys.stdout.buffer.write(model.SerializeToString())


def rename_nodes(path: str) -> None:
    model = read_model(path)
    for node in model.graph.node:
        node.name += "x"
    sys.stdout.buffer.write(model.SerializeToString())


def count_operators(path: str) -> None:
    import json
    from collections import Counter

    print(json.dumps(Counter(node.op_type for node in read_model(path).graph.node)))


def list_operators(path: str) -> None:
    from collections import Counter

    for name, count in sorted(Counter(node.op_type for node in read_model(path).graph.node).items()):
        print(f"{count:7} {name}")


def read_examples(path: str):
    from google_crc32c import value as crc32c
    from tensorflow.core.example.example_pb2 import Example

    def verify(data: bytes, stored: int) -> None:
        crc = crc32c(data)
        if ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF != stored:
            sys.exit(f"{path}: a record fails its checksum")

    with open(path, "rb") as records:
        while header := records.read(12):
            size, stored = struct.unpack("<QI", header)
            verify(header[:8], stored)
            data = records.read(size)
            verify(data, int.from_bytes(records.read(4), "little"))
            yield Example.FromString(data)


def count_cash(path: str) -> None:
    count = 0
    for example in read_examples(path):
        values = example.features.feature["payment_type"].bytes_list.value
        if values and values[0] == b"Cash":
            count += 1
    print(count)


def stats(path: str) -> None:
    """Counts each feature's lists as wholes, which is quickest, and takes the figures from those."""
    import json
    from collections import Counter, defaultdict

    lists = defaultdict(Counter)
    for example in read_examples(path):
        for name, feature in example.features.feature.items():
            if kind := feature.WhichOneof("kind"):
                lists[name, kind][tuple(getattr(feature, kind).value)] += 1
    for (name, kind), counts in sorted(lists.items()):
        values, numbers = Counter(), Counter()
        for whole, count in counts.items():
            for value in whole:
                values[value] += count
                numbers[len(value) if kind == "bytes_list" else value] += count
        mean = sum(x * count for x, count in numbers.items()) / numbers.total()
        print(json.dumps({
            "path": f'features.feature["{name}"].{kind}.value[*]',
            "set": counts.total() - counts[()],
            "count": values.total(),
            "lengths": {"least": min(map(len, counts)), "mean": values.total() / counts.total(), "greatest": max(map(len, counts))},
            "sizes" if kind == "bytes_list" else "range": {"least": min(numbers), "mean": mean, "greatest": max(numbers)},
            "distinct": len(values),
            "commonest": [{"count": count} for _, count in values.most_common(10)],
        }))


def fare_range(path: str) -> None:
    fares = [x for example in read_examples(path) for x in example.features.feature["fare"].float_list.value]
    print(f"{min(fares)},{max(fares)}")


def feature_table(path: str) -> None:
    """The first record gives the columns, which spares Python a second pass."""
    import csv

    table, keys = csv.writer(sys.stdout, lineterminator="\n"), None
    for example in read_examples(path):
        features = example.features.feature
        if not keys:
            keys = sorted(features)
            table.writerow(keys)
        row = []
        for key in keys:
            feature = features[key]
            kind = feature.WhichOneof("kind")
            values = getattr(feature, kind).value if kind else ()
            row.append("" if not values else values[0].decode() if kind == "bytes_list" else values[0])
        table.writerow(row)


def version() -> None:
    import google_crc32c
    from google import protobuf
    from google.protobuf.internal import api_implementation

    if (api_implementation.Type(), google_crc32c.implementation) != ("upb", "c"):
        sys.exit("protobuf must use upb, and google-crc32c its C extension")
    print(f"Python {sys.version.split()[0]} with protobuf {protobuf.__version__} (upb)")


jobs = (
    op_types, set_opset, zero_all, zero_negative, clear_names, rename_nodes, count_operators,
    list_operators, count_cash, fare_range, feature_table, stats, version,
)
work = {f.__name__: f for f in jobs}
work[sys.argv[1]](*sys.argv[2:])
