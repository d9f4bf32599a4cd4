package proof

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/proof/script"
)

// playInPlace plays a script on the message that empty makes, and has protobuf-go encode the result.
func playInPlace(s *script.Script, empty func() proto.Message) error {
	var m proto.Message
	return playOn(s, func() (start, outer *dynamic.Builder) {
		m = empty()
		start = typeOf(s.Desc).Edit(m).MergeBytes(s.Start)
		return start, start
	}, func(*dynamic.Builder) []byte {
		return must(proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(m))
	})
}

// TestScriptsInPlace plays the scripts that Java judges on dynamicpb and on generated code.
func TestScriptsInPlace(t *testing.T) {
	// The last two have maps and oneofs.
	generated := []proto.Message{
		new(descriptorpb.FileDescriptorProto), new(typepb.Type),
		new(errdetails.QuotaFailure), new(reflectionpb.ServerReflectionResponse),
	}
	forSeeds(t, 300, func(maker *sample.Maker, syntax string) error {
		maker.Java = true
		typ, linked := allType(syntax), sample.Pick(maker, generated).ProtoReflect()
		if err := playInPlace(script.Generate(maker, typ.Descriptor(), 30), func() proto.Message { return typ.Default().Proto() }); err != nil {
			return fmt.Errorf("on dynamicpb: %w", err)
		}
		return playInPlace(script.Generate(maker, linked.Descriptor(), 30), func() proto.Message { return linked.New().Interface() })
	})
}

// TestPathsInPlace makes writes to many places both on dynamicpb and on a builder of dynpb's own. One that
// fails must leave the message as it was.
func TestPathsInPlace(t *testing.T) {
	forReadable(t, 600, func(s *specimen) error {
		text, _ := newWildcardPath(s.Maker, s.want)
		if s.OneIn(3) || text == "" {
			text = ".." + model.Name(sample.Pick(s.Maker, model.Declared(s.typ.Descriptor())))
		}
		start := decode(s.typ, s.data)
		if s.OneIn(2) {
			text = startingAtOneMatch(s, start, text)
		}
		path, err := s.typ.Path(text, dynamic.KeepUnknown())
		if errors.Is(err, dynamic.ErrPath) { // the name is an extension's, which .. does not take
			return nil
		}
		values, _ := dynamic.Get[[]dynamic.Value](start, must(path, err))
		choices := s.Perm(max(3, len(values)))
		choose := func(turn int) any {
			if i := choices[turn%len(choices)]; i%3 == 2 && i < len(values) {
				return values[i]
			} else if i%3 == 1 {
				return dynamic.Remove
			}
			return dynamic.Keep
		}
		if got, want := matchesOf(s.typ.Edit(start.Proto()), path), matchesOf(must(s.typ.From(start.Proto())).ToBuilder(), path); got != want {
			return fmt.Errorf("Select of %s: got\n%s\nwant\n%s", text, got, want)
		}
		for name, write := range map[string]func(*dynamic.Builder){
			"ClearField":           func(b *dynamic.Builder) { b.ClearField(path) },
			"SetField":             func(b *dynamic.Builder) { b.SetField(path, slices.Concat(values, []dynamic.Value{{}})[0]) },
			"DiscardUnknownFields": func(b *dynamic.Builder) { b.DiscardUnknownFields() },
			"Update": func(b *dynamic.Builder) {
				turn := 0
				b.Update(path, func(dynamic.Match) (any, error) { turn++; return choose(turn), nil })
			},
			"a loop": func(b *dynamic.Builder) {
				turn := 0
				for match := range b.Select(path) {
					if turn++; choose(turn) == dynamic.Remove && b.Err() == nil {
						b.ClearField(match)
					}
				}
			},
		} {
			m := start.Proto()
			before := must(s.typ.From(m))
			own, inPlace := before.ToBuilder(), s.typ.Edit(m)
			write(own)
			write(inPlace)
			want, err := own.BuildPartial()
			if err != nil {
				want = before
			}
			if fmt.Sprint(err) != fmt.Sprint(inPlace.Err()) {
				return fmt.Errorf("%s of %s: the error is %w in place, and otherwise %w", name, text, inPlace.Err(), err)
			}
			if got, want := modelOf(s.typ.Descriptor(), must(s.typ.From(m))), modelOf(s.typ.Descriptor(), want); got != want {
				return fmt.Errorf("%s of %s: got\n%s\nwant\n%s", name, text, got, want)
			}
		}
		return nil
	})
}

// startingAtOneMatch returns the path of one of the places that text names, in which the last index may be [*] again.
func startingAtOneMatch(s *specimen, m *dynamic.Message, text string) string {
	matches := []string{text}
	for match, err := range m.Select(text) {
		if err == nil {
			matches = append(matches, match.Path())
		}
	}
	text = sample.Pick(s.Maker, matches)
	if s.OneIn(2) {
		return lastIndex.ReplaceAllString(text, "[*]$1")
	}
	return text
}

var lastIndex = regexp.MustCompile(`\[\d+]([\w.]*)$`)

func matchesOf(b *dynamic.Builder, path *dynamic.Path) (out string) {
	for match, err := range b.Select(path) {
		out += fmt.Sprintln(match.Path(), match.Value, err)
	}
	return out
}

func modelOf(desc protoreflect.MessageDescriptor, m *dynamic.Message) string {
	return must(model.Decode(desc, encode(m))).String()
}
