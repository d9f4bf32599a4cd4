package feed

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file types the objects that Kubernetes stores, each in an envelope that names its kind.

// isEnvelope reports whether typ stands for the envelope itself, by having its bytes field. typ may be nil.
func isEnvelope(typ *dynamic.Type) bool {
	if typ == nil {
		return false
	}
	const raw = 2
	fields := typ.Descriptor().Fields()
	return fields.ByNumber(raw) != nil && fields.ByNumber(raw).Kind() == protoreflect.BytesKind && fields.ByName("metadata") == nil
}

// namesKind reports whether the first record lies in an envelope that names its kind.
func (f *Feed) namesKind() bool {
	first := f.Peek(1)
	return len(first) > 0 && first[0].Envelope != nil && first[0].Envelope.Kind != ""
}

// typeByKind lets each envelope choose its type.
func (f *Feed) typeByKind() (err error) {
	if f.Single {
		f.Type, err = f.typeOfKind(f.Peek(1)[0])
	} else {
		f.typeOf = f.typeOfKind
	}
	return err
}

// typeOfKind finds a kind such as Lease of coordination.k8s.io/v1 in the package that ends in coordination.v1.
func (f *Feed) typeOfKind(rec *input.Record) (*dynamic.Type, error) {
	if rec.Envelope == nil {
		return nil, fmt.Errorf("%v has no Kubernetes envelope to name its type\n  Give the type with -t", rec)
	}
	group, version, found := strings.Cut(rec.Envelope.APIVersion, "/")
	if !found {
		group, version = "core", group
	}
	group, _, _ = strings.Cut(group, ".")
	typ, err := f.schema.Type(group + "." + version + "." + rec.Envelope.Kind)
	if err != nil {
		return nil, fmt.Errorf("%v holds a %s of %s: %w\n  Give its .proto file with -p, or its type with -t", rec, rec.Envelope.Kind, rec.Envelope.APIVersion, console.Explained(err))
	}
	return typ, nil
}

// checkKind refuses an object whose envelope names another kind than typ.
func (f *Feed) checkKind(rec *input.Record, typ *dynamic.Type) error {
	if e := rec.Envelope; e != nil && e.Kind != "" && e.Kind != string(typ.Descriptor().Name()) && !f.reader.Input.Force {
		return fmt.Errorf("%v holds a %s, not %v\n  Leave out -t, and the kind chooses the type. --force reads it all the same", rec, e.Kind, typ)
	}
	return nil
}
