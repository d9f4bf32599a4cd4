package feed

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// findType gives the feed its type, and warns if by that the input seems to be misread.
func (f *Feed) findType() error {
	err := f.loadType()
	if err == nil {
		f.WarnOfMisreading(f.Type)
	}
	return err
}

// loadType loads the schema, with a text file's header for defaults, and chooses the type.
func (f *Feed) loadType() (err error) {
	r, header := f.reader, f.Header()
	f.Single = f.IsSingle()
	if r.Schema.Registry.URL != "" {
		return f.typeByRegistry(header)
	}
	for i, file := range header.Files {
		header.Files[i] = load.Beside(f.Path, file)
	}
	name := r.Schema.Type
	if name == "" && (len(header.Files) > 0 || r.Schema.Given()) {
		name = header.Message
	}
	if !r.Schema.Given() && len(header.Files) == 0 {
		if name == "" && !r.RanksTypes {
			return f.useNoSchema()
		}
		f.Type = r.builtIn(name)
		if f.Type != nil {
			return nil
		}
	}
	f.schema, err = r.LoadSchema(header.Files...)
	if err != nil {
		return err
	}
	if r.Schema.Type == "" && name != "" && len(header.Files) > 0 {
		name = f.schema.InPackageOf(header.Files[0], name)
	}
	return f.chooseType(name)
}

// chooseType is the one place where a feed with a schema gets its type. name is
// from -t or a text header, and may be empty; f.Peek shows the first records.
func (f *Feed) chooseType(name string) (err error) {
	if f.reader.RanksTypes {
		return nil
	}
	if name == "" {
		if err := f.schema.CheckWhole(); err != nil {
			return err
		}
	}
	switch {
	case name == "" && f.Framing == record.Confluent:
		return f.typeByHeader()
	case name == "" && f.typeByPrefix():
		return nil
	case name == "":
		return f.typeByGuess()
	}
	f.Type, err = f.schema.Type(name)
	if err != nil {
		return err
	}
	if f.Framing == record.Confluent {
		f.filterByHeader()
	}
	f.checkFit()
	return nil
}

// useNoSchema gives a feed messages whose fields are all unknown, so that they are
// checked, salvaged and explained like any others.
func (f *Feed) useNoSchema() (err error) {
	if f.Format != dynamic.Binary {
		return fmt.Errorf("%s: only binary can be read without a schema, and this is %v\n  %w", f.Name, f.Format, load.ErrNoSchema)
	}
	f.Type, err = dynamic.NewResolver().Type(".google.protobuf.Empty")
	return err
}

// typeByPrefix takes the envelope that follows Kubernetes' prefix, if the schema has it.
func (f *Feed) typeByPrefix() bool {
	if f.hasKubernetesPrefix() {
		f.Type, _ = f.schema.Resolver.Type("." + kubernetesEnvelope)
	}
	return f.Type != nil
}

const kubernetesEnvelope = "k8s.io.apimachinery.pkg.runtime.Unknown"

func (f *Feed) hasKubernetesPrefix() bool { return f.Skipped > 0 && !f.reader.Input.SkipBytes.Given }

// envelopeAdvice is for a type that stands where Kubernetes' envelope does, and lacks
// the bytes in which that holds the object. For other inputs it is "".
func (f *Feed) envelopeAdvice() string {
	const raw = 2
	desc := f.Type.Descriptor()
	if field := desc.Fields().ByNumber(raw); !f.hasKubernetesPrefix() || field != nil && field.Kind() == protoreflect.BytesKind {
		return ""
	}
	advice := fmt.Sprintf("Leave out -t, and start paths with raw.as(%s).", desc.Name())
	if _, err := f.Type.Resolver().Type("." + kubernetesEnvelope); err != nil {
		advice += " The schema also needs k8s.io/apimachinery/pkg/runtime/generated.proto."
	}
	return advice
}

// isKubernetesObject reports whether typ is a resource or a list of them, which may fit the envelope by chance.
func isKubernetesObject(typ *dynamic.Type) bool {
	return typ.Descriptor().Fields().ByName("metadata") != nil
}
