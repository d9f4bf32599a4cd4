package proof

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

// randomMask returns paths that FieldMaskUtil knows too. None goes through a member of a
// oneof, where its result depends on the alphabetical order of the members.
func randomMask(maker *sample.Maker, desc protoreflect.MessageDescriptor) (paths []string) {
	for range 1 + maker.IntN(4) {
		var names []string
		for in := desc; in != nil; {
			fd := in.Fields().Get(maker.IntN(in.Fields().Len()))
			if likely := sample.Pick(maker, maker.Fields(in)); !likely.IsExtension() {
				fd = likely
			}
			names, in = append(names, string(fd.Name())), fd.Message()
			if fd.Cardinality() == protoreflect.Repeated || fd.ContainingOneof() != nil || maker.OneIn(4) {
				break
			}
		}
		paths = append(paths, strings.Join(names, "."))
	}
	return paths
}

func TestMasksAgreeWithJava(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles and runs Java")
	}
	t.Parallel()
	java, jar := testenv.Program(t, "java"), testenv.Env(t, "DYNPB_PROTOBUF_JAR")
	jars := []string{jar, filepath.Join(filepath.Dir(jar), "protobuf-util.jar"), filepath.Join(filepath.Dir(jar), "guava.jar")}
	for _, name := range jars {
		if _, err := os.Stat(name); err != nil {
			testenv.Missing(t, name)
		}
	}
	text := base64.StdEncoding.EncodeToString
	for _, syntax := range []string{"proto2", "proto3"} {
		desc, typ := allDesc(syntax), allType(syntax)
		cases := []string{text(must(proto.Marshal(protodesc.ToFileDescriptorProto(desc.ParentFile()))))}
		var ours []*dynamic.Message
		for seed := range 400 {
			maker := sample.Seeded(seed)
			maker.Java = true
			old, source, mask := maker.Message(desc, 2).Encode(), maker.Message(desc, 2).Encode(), randomMask(maker, desc)
			cases = append(cases, text(old)+" "+text(source)+" "+strings.Join(mask, ","))
			updated := decode(typ, old).ToBuilder().ApplyMask(decode(typ, source), mask)
			ours = append(ours, snapshot(updated), must(decode(typ, source).Project(mask)))
		}
		cmd := exec.CommandContext(t.Context(), java, "-XX:TieredStopAtLevel=1", "-cp", strings.Join(jars, string(os.PathListSeparator)), "testdata/MaskJudge.java")
		cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(cases, "\n")), t.Output()
		answers := slices.Collect(strings.Lines(string(must(cmd.Output()))))
		if len(answers) != len(ours) {
			t.Fatalf("Java gives %d answers for %d", len(answers), len(ours))
		}
		for i, answer := range answers {
			if want := decode(typ, must(base64.StdEncoding.DecodeString(answer))); !ours[i].Equal(want) {
				t.Fatalf("%s, answer %d for %s:\ngot %v\nwant %v", syntax, i%2, cases[1+i/2], ours[i], want)
			}
		}
	}
}

func TestChangedMaskLeadsFromOneMessageToTheOther(t *testing.T) {
	forReadable(t, 150, func(s *specimen) error {
		a := decode(s.typ, s.data)
		b := snapshot(a.ToBuilder().ApplyMask(decode(s.typ, s.Bytes(s.Message(s.want.Desc, 2))), randomMask(s.Maker, s.want.Desc)))
		mask, err := inspect.ChangedMask(a, b)
		if equal := a.Equal(b); errors.Is(err, inspect.ErrUnchanged) != equal || (a.Hash() == b.Hash()) != equal {
			return fmt.Errorf("Equal is %v, which the hashes or ChangedMask deny: %q, %w", equal, mask, err)
		} else if equal {
			return nil
		}
		if got := snapshot(a.ToBuilder().ApplyMask(b, mask)); !got.Equal(b) {
			return fmt.Errorf("%q gives %v, want %v", mask, got, b)
		}
		return nil
	})
}
