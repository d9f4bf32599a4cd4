package library

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry/confluent"
)

// This file has the rows that take messages out of their frames, decode them, and put them into frames again.

// copies is the contest of copying a stream of the sample. read and write are the peer's, and make the stream too.
func (p *pair) copies(framing record.Framing, read func(*bufio.Reader, proto.Message) error, write func(io.Writer, proto.Message) error) (contest, error) {
	var stream, out bytes.Buffer
	for range streamLength {
		if err := write(&stream, p.theirs.Interface()); err != nil {
			return contest{}, err
		}
	}
	ours := func(a *answer) error {
		out.Reset()
		w := record.NewWriter(&out, framing)
		for rec, err := range record.NewReader(bytes.NewReader(stream.Bytes()), framing).All() {
			var m *dynamic.Message
			if err == nil {
				m, err = p.typ.Decode(dynamic.Binary, rec.Data)
			}
			if err == nil {
				rec.Data, err = m.Encode(dynamic.Binary)
			}
			if err := errors.Join(err, w.Write(rec)); err != nil {
				return err
			}
		}
		a.number(uint64(out.Len()))
		return nil
	}
	theirs := func(a *answer) error {
		out.Reset()
		for in := bufio.NewReader(bytes.NewReader(stream.Bytes())); ; {
			m := p.theirs.New().Interface()
			err := read(in, m)
			if errors.Is(err, io.EOF) {
				a.number(uint64(out.Len()))
				return nil
			}
			if err := errors.Join(err, write(&out, m)); err != nil {
				return err
			}
		}
	}
	return contest{ours, []side{theirs}, sameValues}, nil
}

func copyDelimited(p *pair) (contest, error) {
	return p.copies(record.Delimited, func(in *bufio.Reader, m proto.Message) error {
		return protodelim.UnmarshalOptions{MaxSize: -1}.UnmarshalFrom(in, m)
	}, func(out io.Writer, m proto.Message) error {
		_, err := protodelim.MarshalTo(out, m)
		return err
	})
}

func readBytes(in io.Reader, n uint64) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(in, data)
	return data, err
}

func copyGRPC(p *pair) (contest, error) {
	const headerSize = 5
	return p.copies(record.GRPC, func(in *bufio.Reader, m proto.Message) error {
		header, err := readBytes(in, headerSize)
		if err != nil {
			return err
		}
		data, err := readBytes(in, uint64(binary.BigEndian.Uint32(header[1:])))
		return errors.Join(err, proto.Unmarshal(data, m))
	}, func(out io.Writer, m proto.Message) error {
		frame, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, headerSize), m)
		if err == nil {
			binary.BigEndian.PutUint32(frame[1:], uint32(len(frame)-headerSize))
			_, err = out.Write(frame)
		}
		return err
	})
}

func copyTFRecords(p *pair) (contest, error) {
	const lengthSize, sumSize = 8, 4
	table := crc32.MakeTable(crc32.Castagnoli)
	sum := func(b []byte) uint32 { return bits.RotateLeft32(crc32.Checksum(b, table), -15) + 0xa282ead8 }
	readChecked := func(in io.Reader, n uint64) ([]byte, error) {
		data, err := readBytes(in, n+sumSize)
		if err == nil && binary.LittleEndian.Uint32(data[n:]) != sum(data[:n]) {
			err = errors.New("the checksum is wrong")
		}
		return data[:n], err
	}
	writeChecked := func(out io.Writer, b []byte) error {
		_, err := out.Write(binary.LittleEndian.AppendUint32(b, sum(b)))
		return err
	}
	return p.copies(record.TFRecord, func(in *bufio.Reader, m proto.Message) error {
		length, err := readChecked(in, lengthSize)
		if err != nil {
			return err
		}
		data, err := readChecked(in, binary.LittleEndian.Uint64(length))
		return errors.Join(err, proto.Unmarshal(data, m))
	}, func(out io.Writer, m proto.Message) error {
		data, err := proto.Marshal(m)
		return errors.Join(err, writeChecked(out, binary.LittleEndian.AppendUint64(nil, uint64(len(data)))), writeChecked(out, data))
	})
}

// copyKafkaValue has each side know the schema beforehand.
func copyKafkaValue(p *pair) (contest, error) {
	ctx, desc, server := context.Background(), p.typ.Descriptor(), srfake.New()
	defer server.Close()
	id, err := register(server, desc.ParentFile(), map[string]int{})
	if err != nil {
		return contest{}, err
	}
	client, err := confluent.New(server.URL())
	if err != nil {
		return contest{}, err
	}
	var header sr.ConfluentHeader
	value, _ := header.AppendEncode(nil, id, []int{desc.Index()}) // it cannot fail
	value = append(value, p.data...)
	ours := func(a *answer) error {
		m, err := client.Decode(ctx, value)
		if err != nil {
			return err
		}
		out, err := client.Encode(m)
		a.number(uint64(len(out)))
		return err
	}
	theirs := func(a *answer) error {
		id, rest, idErr := header.DecodeID(value)
		indexes, rest, indexErr := header.DecodeIndex(rest, 0)
		m := p.theirs.New().Interface()
		decodeErr := proto.Unmarshal(rest, m)
		out, _ := header.AppendEncode(nil, id, indexes)
		out, err := proto.MarshalOptions{}.MarshalAppend(out, m)
		a.number(uint64(len(out)))
		return errors.Join(idErr, indexErr, decodeErr, err)
	}
	return contest{ours, []side{theirs}, sameValues}, ours(new(answer))
}

// register gives the server a file and its imports, and returns the file's id.
func register(server *srfake.Registry, file protoreflect.FileDescriptor, ids map[string]int) (int, error) {
	if id := ids[file.Path()]; id > 0 {
		return id, nil
	}
	data, err := proto.Marshal(protodesc.ToFileDescriptorProto(file))
	stored := sr.Schema{Schema: base64.StdEncoding.EncodeToString(data), Type: sr.TypeProtobuf}
	for i := 0; i < file.Imports().Len() && err == nil; i++ {
		imported := file.Imports().Get(i)
		_, err = register(server, imported, ids)
		stored.References = append(stored.References, sr.SchemaReference{Name: imported.Path(), Subject: imported.Path(), Version: 1})
	}
	id := len(ids) + 1
	ids[file.Path()] = id
	server.SeedSchema(file.Path(), 1, id, stored)
	return id, err
}
