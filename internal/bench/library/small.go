package library

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed testdata/order.proto
var ownSchemas embed.FS

// smallSamples are messages of the size that services handle. Each has scalars, a nested
// message, a list of messages, and a map of strings, which field names.
var smallSamples = []Sample{
	order("order-1", 1),
	order("order-40", 40),
	{
		Name: "triton", root: "triton/proto", entry: "model_config.proto", message: "inference.ModelConfig", field: "metric_tags",
		text: `name: "ranker" backend: "onnxruntime" max_batch_size: 256 default_model_filename: "ranker.onnx"
			dynamic_batching { max_queue_delay_microseconds: 1500 priority_levels: 3 }
			input { name: "token_ids" data_type: TYPE_INT64 dims: [128] } input { name: "attention_mask" data_type: TYPE_INT64 dims: [128] }
			output { name: "scores" data_type: TYPE_FP32 dims: [1, 10] label_filename: "labels.txt" }
			instance_group { name: "main" count: 2 kind: KIND_GPU }` + labels("metric_tags"),
		uses: uses{"max_batch_size", "dynamic_batching.priority_levels", "input.name", "instance_group.profile"},
	},
	{
		Name: "kubernetes", root: "kubernetes", prefix: "k8s.io=", entry: "apimachinery/pkg/apis/meta/v1/generated.proto",
		message: "k8s.io.apimachinery.pkg.apis.meta.v1.ObjectMeta", field: "labels",
		text: `name: "checkout-7d9c6b5f4-x2k8q" generateName: "checkout-7d9c6b5f4-" namespace: "shop"
			uid: "0b1f6c1e-55a4-4c0e-9d53-2f6a7c9e8d10" resourceVersion: "48211907" generation: 4
			creationTimestamp { seconds: 1700000000 } finalizers: ["example.com/drain"]
			ownerReferences { apiVersion: "apps/v1" kind: "ReplicaSet" name: "checkout-7d9c6b5f4" controller: true
				uid: "9c2d7e41-0a6b-4f38-8b15-6e3d1a5c7f92" }` + labels("labels"),
		uses: uses{"generation", "creationTimestamp.seconds", "ownerReferences.name", "finalizers"},
	},
}

// heldSamples are for the operations on a message that is held: small ones, one whose type has a
// thousand fields, and two large ones.
var heldSamples = []Sample{smallSamples[0], smallSamples[2], smallSamples[3], wide(), order("order-20000", 20000), Samples[0]}

// oneofSamples have a oneof, whose member is the nested message of Sample.uses.
var oneofSamples = []Sample{smallSamples[2], withInputs(smallSamples[2], 20000)}

func withInputs(triton Sample, inputs int) Sample {
	triton.Name += fmt.Sprint("-", inputs)
	triton.text += strings.Repeat(` input { name: "token_ids" }`, inputs)
	return triton
}

// wide returns an order that has a thousand fields before its own, a tenth of them set.
func wide() Sample {
	const fields = 1000
	s := order("wide", 1)
	own, _ := ownSchemas.ReadFile(s.entry) // it is embedded
	var declarations strings.Builder
	for i := range fields {
		fmt.Fprintf(&declarations, "int64 extra_%d = %d;\n", i, i+1)
		if i%10 == 0 {
			s.text += fmt.Sprintf(" extra_%d: %d", i, i+1)
		}
	}
	renumbered := regexp.MustCompile(`= (\d);`).ReplaceAllString(string(own), "= 200$1;")
	s.source = strings.Replace(renumbered, "message Order {", "message Order {\n"+declarations.String(), 1)
	return s
}

func order(name string, items int) Sample {
	var text strings.Builder
	text.WriteString(`id: "ord-20240506-0001" total_cents: 129900 currency: "EUR"
		customer { name: "Ada Lindqvist" email: "ada@example.com" number: 48151623 }` + labels("labels"))
	for i := range items {
		fmt.Fprintf(&text, ` items { sku: "SKU-%06d" count: %d cents: %d }`, 1000+37*i, 1+i%5, 499+100*i)
	}
	return Sample{
		Name: name, entry: "testdata/order.proto", message: "bench.Order", field: "labels", text: text.String(),
		uses: uses{"total_cents", "customer.number", "items.sku", "tags"},
	}
}

// The maps have the first keys, and lack the others.
var presentKeys, missingKeys = []string{"region", "channel", "tier", "campaign"}, []string{"coupon", "zone"}

func labels(field string) (text string) {
	for _, key := range presentKeys {
		text += fmt.Sprintf(` %s { key: %q value: %q }`, field, key, "the "+key)
	}
	return text
}
