package main

import (
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/bench/generated/kubernetes"
	"github.com/dynpb/dynpb/internal/bench/generated/lazykubernetes"
	"github.com/dynpb/dynpb/internal/bench/generated/lazyorder"
	"github.com/dynpb/dynpb/internal/bench/generated/lazytriton"
	"github.com/dynpb/dynpb/internal/bench/generated/order"
	"github.com/dynpb/dynpb/internal/bench/generated/triton"
	"github.com/dynpb/dynpb/internal/bench/library"
)

// small has the twins of the jobs in library/requests.go.
var small = map[string]library.Generated{
	"order": {
		New: func() library.Message { return new(order.Order) },
		Build: func(w *library.Words) library.Message {
			m := &order.Order{Id: w.ID, TotalCents: w.Number, Currency: "EUR", Customer: &order.Customer{Name: w.Name, Email: w.Email}}
			for i := range w.Items {
				m.Items = append(m.Items, &order.Item{Sku: w.Tag, Count: int64(i + 1), Cents: w.Number})
			}
			m.Labels = map[string]string{w.Tag: w.Name}
			return m
		},
		Serve: func(message library.Message, w *library.Words) int {
			m := message.(*order.Order)
			sum := len(m.Id) + len(m.Currency) + len(m.Customer.Email) + len(m.Items[0].Sku) + int(m.TotalCents)
			m.Id, m.TotalCents, m.Customer.Name = w.ID, w.Number, w.Name
			m.Tags = append(m.Tags, w.Tag)
			return sum
		},
		NewLazy: func() proto.Message { return new(lazyorder.Order) },
		ServeLazy: func(message proto.Message, w *library.Words) int {
			m := message.(*lazyorder.Order)
			sum := len(m.GetId()) + len(m.GetCurrency()) + len(m.GetCustomer().GetEmail()) + len(m.GetItems()[0].GetSku()) + int(m.GetTotalCents())
			m.SetId(w.ID)
			m.SetTotalCents(w.Number)
			m.GetCustomer().SetName(w.Name)
			m.SetTags(append(m.GetTags(), w.Tag))
			return sum
		},
	},
	"triton": {
		New: func() library.Message { return new(triton.ModelConfig) },
		Build: func(w *library.Words) library.Message {
			return &triton.ModelConfig{
				Name: w.ID, Backend: "onnxruntime", MaxBatchSize: int32(w.Number),
				Input:  []*triton.ModelInput{{Name: w.Name, DataType: 9, Dims: []int64{w.Number}}},
				Output: []*triton.ModelOutput{{Name: w.Tag, DataType: 11, Dims: []int64{1, w.Number}}},
				SchedulingChoice: &triton.ModelConfig_DynamicBatching{
					DynamicBatching: &triton.ModelDynamicBatching{MaxQueueDelayMicroseconds: uint64(w.Number)},
				},
			}
		},
		Serve: func(message library.Message, w *library.Words) int {
			m := message.(*triton.ModelConfig)
			sum := len(m.Name) + len(m.Backend) + len(m.DefaultModelFilename) + len(m.Input[0].Name) + int(m.MaxBatchSize)
			batching := m.GetDynamicBatching()
			m.Name, m.MaxBatchSize, batching.PriorityLevels = w.ID, int32(w.Number), uint64(w.Number)
			batching.PreferredBatchSize = append(batching.PreferredBatchSize, int32(w.Number))
			return sum
		},
		NewLazy: func() proto.Message { return new(lazytriton.ModelConfig) },
		ServeLazy: func(message proto.Message, w *library.Words) int {
			m := message.(*lazytriton.ModelConfig)
			sum := len(m.GetName()) + len(m.GetBackend()) + len(m.GetDefaultModelFilename()) + len(m.GetInput()[0].GetName()) + int(m.GetMaxBatchSize())
			batching := m.GetDynamicBatching()
			m.SetName(w.ID)
			m.SetMaxBatchSize(int32(w.Number))
			batching.SetPriorityLevels(uint64(w.Number))
			batching.SetPreferredBatchSize(append(batching.GetPreferredBatchSize(), int32(w.Number)))
			return sum
		},
	},
	"kubernetes": {
		New: func() library.Message { return new(kubernetes.ObjectMeta) },
		Build: func(w *library.Words) library.Message {
			return &kubernetes.ObjectMeta{
				Name: new(w.Name), Namespace: new("shop"), Uid: new(w.ID), Generation: new(w.Number),
				CreationTimestamp: &kubernetes.Time{Seconds: new(w.Number)}, Finalizers: []string{w.Email},
				OwnerReferences: []*kubernetes.OwnerReference{{Kind: new("ReplicaSet"), Name: new(w.Name), Controller: new(true)}},
				Labels:          map[string]string{w.Tag: w.Name},
			}
		},
		Serve: func(message library.Message, w *library.Words) int {
			m := message.(*kubernetes.ObjectMeta)
			sum := len(m.GetName()) + len(m.GetNamespace()) + len(m.GetUid()) + len(m.OwnerReferences[0].GetName()) + int(m.GetGeneration())
			m.ResourceVersion, m.Generation, m.CreationTimestamp.Seconds = new(w.ID), new(w.Number), new(w.Number)
			m.Finalizers = append(m.Finalizers, w.Tag)
			return sum
		},
		NewLazy: func() proto.Message { return new(lazykubernetes.ObjectMeta) },
		ServeLazy: func(message proto.Message, w *library.Words) int {
			m := message.(*lazykubernetes.ObjectMeta)
			sum := len(m.GetName()) + len(m.GetNamespace()) + len(m.GetUid()) + len(m.GetOwnerReferences()[0].GetName()) + int(m.GetGeneration())
			m.SetResourceVersion(w.ID)
			m.SetGeneration(w.Number)
			m.GetCreationTimestamp().SetSeconds(w.Number)
			m.SetFinalizers(append(m.GetFinalizers(), w.Tag))
			return sum
		},
	},
}
