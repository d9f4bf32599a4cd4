package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

func TestVersionOfARelease(t *testing.T) {
	t.Parallel()
	if got := dynpb(t, nil, "--version"); string(got) != "dynpb v9.8.7\n" {
		t.Errorf("got %q", got)
	}
}

// TestConcurrentLivePipe sends each record only once the answer to the last has come back.
func TestConcurrentLivePipe(t *testing.T) {
	framed := func(n int) []byte { return delimited(crate("a", n)) }
	for name, c := range map[string]struct {
		args   string
		record func(n int) []byte
		answer string
	}{
		"delimited": {"get mass --framing delimited", framed, "%d"},
		"limited":   {"get mass --framing delimited --limit 9", framed, "%d"},
		"csv":       {"get . --column mass --framing delimited", framed, "%d"},
		"convert":   {"convert --to json --framing delimited", framed, `{"label":"a","mass":%d}`},
		"gzip":      {"get mass --framing delimited", func(n int) []byte { return gzipped(t, framed(n)) }, "%d"},
		"hex":       {"get mass --framing delimited --encoding hex", func(n int) []byte { return fmt.Appendf(nil, "%x\n", framed(n)) }, "%d"},
		"edit json": {"edit --from json --set label=b", func(n int) []byte { return fmt.Appendf(nil, "{\"mass\":%d}\n", n) }, `{"mass":%d,"label":"b"}`},
		"confluent": {"get mass --framing confluent --encoding hex", func(n int) []byte { return fmt.Appendf(nil, "000000000100%x\n", crate("a", n)) }, "%d"},
		"grpc": {"get mass --framing grpc", func(n int) []byte {
			return append(binary.BigEndian.AppendUint32([]byte{0}, 5), crate("a", n)...)
		}, "%d"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, append(strings.Fields(c.args), "-p", yard, "-t", "Crate")...)
			in, err := cmd.StdinPipe()
			must(t, err)
			out, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
			lines := bufio.NewScanner(out)
			for n := 1; n <= 3; n++ {
				_, err := in.Write(c.record(n))
				must(t, err)
				lines.Scan()
				if lines.Text() == "mass" { // the header of the CSV
					lines.Scan()
				}
				if want := fmt.Sprintf(c.answer, n); lines.Text() != want {
					t.Fatalf("record %d gave %q, want %q", n, lines.Text(), want)
				}
			}
			must(t, errors.Join(in.Close(), cmd.Wait()))
		})
	}
}

func TestConcurrentRecordsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	var stream, want []byte
	for n := 1; n <= 30_000; n++ {
		label := strings.Repeat("x", n%50)
		if n%10_000 == 7 {
			label = strings.Repeat("x", 5<<20)
		}
		stream, want = append(stream, delimited(crate(label, n))...), fmt.Appendf(want, "%d\n", n)
	}
	// A cut at the end must not cost any record before it.
	for _, tail := range []string{"", "\x09\x0a"} {
		cmd := command(t, "get", "mass", tempFile(t, "crates.bin", append(stream, tail...)), "--framing", "delimited", "-p", yard, "-t", "Crate")
		cmd.Env = append(cmd.Env, "GOMAXPROCS=4")
		if got, err := cmd.Output(); !bytes.Equal(got, want) || (err != nil) != (tail != "") {
			t.Errorf("got %d bytes of %d, %v", len(got), len(want), err)
		}
	}
}

// The keys come in any order on several cores, and the columns must not.
func TestConcurrentRowsFindTheirKeys(t *testing.T) {
	t.Parallel()
	const records = 6000
	var stream, want strings.Builder
	want.WriteString("k0,k1,k2\n")
	for n := range records {
		key := 2 - 3*n/records
		fmt.Fprintf(&stream, `{"k%d": %d}`+"\n", key, n)
		fmt.Fprintf(&want, "%s%d%s\n", ",,"[:key], n, ",,"[key:])
	}
	cmd := command(t, "get", ".", tempFile(t, "rows.jsonl", []byte(stream.String())), "-t", "google.protobuf.Struct", "--column", "*=fields[*].number_value")
	cmd.Env = append(cmd.Env, "GOMAXPROCS=4")
	if got, err := cmd.Output(); string(got) != want.String() {
		t.Errorf("got %d bytes of %d, starting %.40q: %v", len(got), want.Len(), got, err)
	}
}

// A message that is large once decompressed is gathered in pieces.
func TestLargeCompressedMessage(t *testing.T) {
	t.Parallel()
	message := crate(strings.Repeat("pears", 4<<20), 12)
	packed := gzipped(t, message)
	for _, file := range []string{"-", tempFile(t, "crate.gz", packed)} {
		if got := dynpb(t, packed, "convert", file, "--compress", "none", "-p", yard, "-t", "Crate"); !bytes.Equal(got, message) {
			t.Errorf("%s: got %d bytes of %d", file, len(got), len(message))
		}
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	t.Parallel()
	file := tempFile(t, "crates.bin", bytes.Repeat(delimited(crate("pears", 12)), 100_000))
	cmd := command(t, "convert", file, "--to", "json", "--framing", "delimited", "-p", yard, "-t", "Crate")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = io.ReadFull(out, make([]byte, 10))
	must(t, errors.Join(err, out.Close()))
	if err := cmd.Wait(); err == nil || complaint.Len() > 0 {
		t.Errorf("got %v and %q, want a silent end that is no success", err, &complaint)
	}
}

// Each command that shares out records meets the race detector here, with a record of each kind
// that is counted or warned of.
func TestConcurrentWorkGivesWhatSerialDoes(t *testing.T) {
	var stream []byte
	for n := range 5000 {
		odd := map[int]string{1: "\x38\x01", 2: "\x0a\x01\xe8", 3: "\x0a\x05"}[n%701]
		stream = append(stream, delimited(append(crate("=a", n), odd...))...)
	}
	file := tempFile(t, "crates.bin", stream)
	for _, args := range []string{
		"get ..mass --where mass>9 --skip 5", "get . --paths --column label --column len(label)", "get . --jq .[].mass --slurp --discard-unknown",
		"edit --update mass=.+1 --sample 50% --dry-run", "edit --clear ..label --dry-run", "convert --to json --discard-unknown", "check",
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			run := func(cores string) (out, said string) {
				cmd := command(t, append(strings.Fields(args), file, "--framing", "delimited", "--salvage", "--skip-damaged", "-p", yard, "-t", "Crate")...)
				var stdout, stderr strings.Builder
				cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, "GOMAXPROCS="+cores), &stdout, &stderr
				_ = cmd.Run() // the damage makes it fail
				return stdout.String(), stderr.String()
			}
			want, wantSaid := run("1")
			if got, said := run("4"); want == "" || got != want || said != wantSaid {
				t.Errorf("one core gives %d bytes and says:\n%s\nfour give %d and say:\n%s", len(want), wantSaid, len(got), said)
			}
		})
	}
}
