package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

func TestSampleDependsOnTheSeedAlone(t *testing.T) {
	t.Parallel()
	const records = 20_000
	var stream []byte
	for n := range records {
		stream = append(stream, delimited(crate("a", n))...)
	}
	file := tempFile(t, "crates.bin", stream)
	sample := func(cores, seed string) map[string]bool {
		cmd := release(t, "get", "mass", file, "--framing", "delimited", "--sample", "10%", "--seed", seed, "-p", yard, "-t", "Crate")
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores)
		out, err := cmd.Output()
		must(t, err)
		masses := map[string]bool{}
		for mass := range strings.FieldsSeq(string(out)) {
			masses[mass] = true
		}
		return masses
	}
	one, many, other := sample("1", "1"), sample("7", "1"), sample("2", "2")
	var same, shared, neighbours int
	for n := range records {
		if mass := strconv.Itoa(n); one[mass] {
			same, shared, neighbours = same+count(many[mass]), shared+count(other[mass]), neighbours+count(one[strconv.Itoa(n+1)])
		}
	}
	// The bounds are five standard deviations of independent draws.
	if len(one) < 1790 || len(one) > 2210 || same != len(one) || same != len(many) || min(shared, neighbours) < 130 || max(shared, neighbours) > 270 {
		t.Errorf("took %d and %d, %d the same; another seed shares %d, and %d are neighbours", len(one), len(many), same, shared, neighbours)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestDamageCostsOneRecord(t *testing.T) {
	t.Parallel()
	c := corpus(t, "tensorflow/data/chicago_taxi_examples.tfrecord.gz")
	var frames [][]byte
	for rec, err := range record.NewReader(bytes.NewReader(c.content()), record.TFRecord).All() {
		must(t, err)
		frames = append(frames, rec.Frame)
	}
	// The first record's header is how a TFRecord is known, so there the name must say it.
	for _, place := range [][2]int{{9, 0}, {9, 10}, {9, 40}, {0, 3}} {
		damaged := bytes.Join(frames, nil)
		before := bytes.Join(frames[:place[0]], nil)
		damaged[len(before)+place[1]] ^= 1
		cmd := release(t, "convert", "--skip-damaged", tempFile(t, "bad.tfrecord", damaged))
		var said bytes.Buffer
		cmd.Stderr = &said
		out, _ := cmd.Output()
		if want := slices.Concat(before, bytes.Join(frames[place[0]+1:], nil)); !bytes.Equal(out, want) ||
			cmd.ProcessState.ExitCode() != 2 || !strings.HasSuffix(said.String(), "skipped 1 damaged record\n") {
			t.Errorf("damage at %v: got %d bytes, want %d; %v: %s", place, len(out), len(want), cmd.ProcessState, &said)
		}
	}
}

func TestKubernetesPrefix(t *testing.T) {
	t.Parallel()
	file := testenv.Corpus(t, "kubernetes", "data", "lease.pb")
	// The prefix gives the type.
	flags := []string{"-p", testenv.Corpus(t, "kubernetes", "api"), "-p", testenv.Corpus(t, "kubernetes", "apimachinery")}
	const path = "spec.leaseTransitions"
	if got := dynpb(t, nil, append([]string{"get", path, file}, flags...)...); string(got) != "5\n" {
		t.Errorf("got %q", got)
	}
	old, err := os.ReadFile(file)
	must(t, err)
	// leaseTransitions is field 5, and its value is the only byte to change.
	at := bytes.LastIndex(old, []byte{5 << 3, 5})
	old[at+1] = 6
	if got := dynpb(t, nil, append([]string{"edit", "--set", path + "=6", file}, flags...)...); !bytes.Equal(got, old) {
		t.Errorf("got %x", got)
	}
}

func TestZlibOfPython(t *testing.T) {
	t.Parallel()
	python := func(call string, data []byte) []byte {
		cmd := exec.Command(testenv.Program(t, "python3"), "-c", "import sys, zlib; sys.stdout.buffer.write(zlib."+call+"(sys.stdin.buffer.read()))")
		cmd.Stdin = bytes.NewReader(data)
		out, err := cmd.Output()
		must(t, err)
		return out
	}
	stream := append(delimited(crate("pears", 12)), delimited(crate("figs", 300))...)
	ours := dynpb(t, python("compress", stream), "convert", "--decompress", "zlib", "--framing", "delimited")
	if got := python("decompress", ours); !bytes.Equal(got, stream) {
		t.Errorf("got %x", got)
	}
}

func TestSampleRangesSplitAStream(t *testing.T) {
	t.Parallel()
	const records = 5000
	var stream []byte
	for n := range records {
		stream = append(stream, delimited(crate("a", n))...)
	}
	times := map[string]int{}
	for share, want := range map[string]int{"80%": 4000, "0.8-90%": 500, "90%-100%": 500} {
		masses := strings.Fields(string(dynpb(t, stream, "get", "mass", "--framing", "delimited", "--sample", share, "-p", yard, "-t", "Crate")))
		if len(masses) < want-140 || len(masses) > want+140 { // five standard deviations
			t.Errorf("--sample %s took %d of %d", share, len(masses), records)
		}
		for _, mass := range masses {
			times[mass]++
		}
	}
	for n := range records {
		if got := times[strconv.Itoa(n)]; got != 1 {
			t.Fatalf("record %d is in %d of the samples", n, got)
		}
	}
}
