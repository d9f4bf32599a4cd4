package proof

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/proof/script"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

const (
	javaScripts = 1700 // for each syntax
	javaSteps   = 30
)

// TestJava plays the same scripts on dynpb and on Java's generated builders.
// After each step both must give the answer, and hold the content, that the
// script carries, and so agree with each other.
func TestJava(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles and runs Java")
	}
	t.Parallel()
	classPath := compileJudge(t)
	for _, syntax := range []string{"proto2", "proto3"} {
		t.Run(syntax, func(t *testing.T) {
			t.Parallel()
			java := startJudge(t, classPath)
			verbs, written := map[script.Verb]int{}, map[protoreflect.FieldDescriptor]int{}
			for seed := range javaScripts {
				maker := sample.Seeded(seed)
				maker.Java = true
				s := script.Generate(maker, allDesc(syntax), javaSteps)
				if err := play(s); err != nil {
					t.Fatalf("seed %d: dynpb: %v", seed, err)
				}
				java.send(s)
				for _, op := range s.Ops {
					verbs[op.Verb]++
					if op.State != "" {
						written[op.Field]++
					}
				}
			}
			check(t, java.verdict())
			for _, verb := range script.Verbs() {
				if verbs[verb] < 100 {
					t.Errorf("%s was played only %d times", verb, verbs[verb])
				}
			}
			for _, fd := range model.Declared(allDesc(syntax)) {
				if written[fd] < 10 {
					t.Errorf("%s was written only %d times", fd.FullName(), written[fd])
				}
			}
			t.Logf("%d operations of %d kinds on %d fields", javaScripts*javaSteps, len(verbs), len(model.Declared(allDesc(syntax))))
		})
	}
}

// compileJudge generates and compiles the classes, and returns their class path.
func compileJudge(t *testing.T) string {
	protoc, javac := testenv.Program(t, "protoc"), testenv.Program(t, "javac")
	jar, dir := testenv.Env(t, "DYNPB_PROTOBUF_JAR"), t.TempDir()
	for _, cmd := range []*exec.Cmd{
		exec.Command(protoc, "-Itestdata", "--java_out="+dir, "proto2.proto", "proto3.proto"),
		exec.Command(javac, "-J-XX:TieredStopAtLevel=1", "-cp", jar, "-sourcepath", dir, "-d", dir, filepath.Join("testdata", "Judge.java")),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	return jar + string(os.PathListSeparator) + dir
}

// judge is a running Judge.java. It works on one script while dynpb plays the next.
type judge struct {
	in      io.WriteCloser
	sent    chan *script.Script
	results chan error
}

func startJudge(t *testing.T, classPath string) *judge {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath, "Judge")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the context kills it
	j := &judge{in, make(chan *script.Script, javaScripts), make(chan error, 1)}
	go func() {
		j.results <- j.compare(bufio.NewReader(out))
		_ = in.Close() // so that send does not block after a failure
	}()
	return j
}

func (j *judge) send(s *script.Script) {
	j.sent <- s
	_, _ = io.WriteString(j.in, transcript(s, len(s.Ops))+"end\n") // a lost script shows in the verdict
}

// verdict waits for Java's answers to all that was sent.
func (j *judge) verdict() error {
	close(j.sent)
	return <-j.results
}

func (j *judge) compare(out *bufio.Reader) error {
	for s := range j.sent {
		for i, op := range s.Ops {
			line, err := out.ReadString('\n')
			if got, want := strings.TrimRight(line, "\r\n"), op.Answer+"\t"+op.State; err != nil || got != want {
				return errors.Join(err, fmt.Errorf("in Java, after\n%s got %s\nwant %s", transcript(s, i+1), got, want))
			}
		}
	}
	return nil
}

// transcript returns the first n steps of s, as the judge reads them.
func transcript(s *script.Script, n int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "start %s %x\n", s.Desc.FullName(), s.Start)
	for _, op := range s.Ops[:n] {
		fmt.Fprintln(&out, op)
	}
	return out.String()
}
