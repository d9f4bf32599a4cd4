package main

import (
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// repeat writes data several times over, which for a stream is a longer stream.
func repeat(w io.Writer, data []byte, times int) error {
	for range times {
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// Fields of ONNX's schema. A graph has only these two that are not lists.
const (
	modelGraph     = 7
	graphName      = 2
	graphDocString = 10
)

// growModel writes an ONNX model with each list of its graph several times as long,
// and its fields still in order.
func growModel(w io.Writer, model []byte, times int) error {
	runs, err := splitRuns(model)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run.number == modelGraph {
			graph, _ := protowire.ConsumeBytes(run.data[protowire.SizeTag(modelGraph):])
			err = growGraph(w, graph, times)
		} else {
			_, err = w.Write(run.data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func growGraph(w io.Writer, graph []byte, times int) error {
	runs, err := splitRuns(graph)
	if err != nil {
		return err
	}
	copies := func(r run) int {
		if r.number == graphName || r.number == graphDocString {
			return 1
		}
		return times
	}
	var size uint64
	for _, run := range runs {
		size += uint64(copies(run) * len(run.data))
	}
	if _, err := w.Write(protowire.AppendVarint(protowire.AppendTag(nil, modelGraph, protowire.BytesType), size)); err != nil {
		return err
	}
	for _, run := range runs {
		if err := repeat(w, run.data, copies(run)); err != nil {
			return err
		}
	}
	return nil
}

// A run is the neighbouring records of one field, tags included.
type run struct {
	number protowire.Number
	data   []byte
}

func splitRuns(message []byte) ([]run, error) {
	var runs []run
	for start, at := 0, 0; at < len(message); {
		number, _, size := protowire.ConsumeField(message[at:])
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if len(runs) == 0 || runs[len(runs)-1].number != number {
			runs, start = append(runs, run{number: number}), at
		}
		at += size
		runs[len(runs)-1].data = message[start:at]
	}
	return runs, nil
}
