package output

import (
	"bufio"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
)

const bufferSize = 64 << 10

// Stream is buffered output, to standard output or to a file that appears only
// when it is complete. It is not safe for concurrent use.
type Stream struct {
	con      *console.Console
	buffer   *bufio.Writer
	packer   packer         // nil without compression
	spelling io.WriteCloser // nil without an encoding
	outer    *bufio.Writer  // under the two above
	file     *safeFile      // nil for standard output
	progress *console.Progress
	live     bool // whether anyone can read before Commit
	fresh    bool // whether anything was written since the last Flush
	done     bool
}

type packer interface {
	io.WriteCloser
	Flush() error
}

// Committer is a Stream or Messages.
type Committer interface {
	io.Writer
	Flush() error
	Measure()
	Commit() error
	Discard()
}

// Stdout opens standard output for lines of text.
func Stdout(con *console.Console) (*Stream, error) {
	return create(con, "", form.Form{Format: dynamic.Text})
}

func create(con *console.Console, name string, to form.Form) (*Stream, error) {
	s := &Stream{con: con, live: true}
	var w io.Writer
	terminal := ""
	if isStdout(con, name) {
		if w = con.Text(); console.IsTerminal(con.Out) {
			terminal = "standard output"
		}
	} else {
		file, err := createFile(name)
		if err != nil {
			return nil, err
		}
		s.file, s.live, w = file, !file.Hidden(), file
		if device := file.Device(); device != nil && console.IsTerminal(device) {
			w, terminal = console.Escaping(file), name
		}
	}
	encoded := to.Encoding != "" && (to.Compression == "" || !to.ValuePerLine())
	if terminal != "" && !encoded && (to.Format == dynamic.Binary || to.Compression != "") {
		if s.file != nil {
			s.file.Discard()
		}
		return nil, errors.New("the output is binary, and " + terminal + " is a terminal\n  Give -o FILE, redirect it, or use --to json or --to text.")
	}
	s.outer = bufio.NewWriterSize(meter{s, w}, bufferSize)
	w = s.outer
	if to.Encoding != "" && !to.ValuePerLine() {
		s.spelling = spell(to.Encoding, w)
		w = s.spelling
	}
	switch to.Compression {
	case form.Gzip:
		s.packer = gzip.NewWriter(w)
	case form.Zstd:
		s.packer, _ = zstd.NewWriter(w, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)) // only a bad option fails
	}
	if s.packer != nil {
		w = s.packer
	}
	s.buffer = bufio.NewWriterSize(w, bufferSize) // outer itself, if there is nothing between
	return s, nil
}

// isStdout also knows standard output by such names as /dev/stdout, which lead
// to a file that the shell has open and that must not be replaced.
func isStdout(con *console.Console, name string) bool {
	if name == "" || name == "-" {
		return true
	}
	link, linkErr := os.Lstat(name)
	named, namedErr := os.Stat(name)
	out, outErr := con.Out.Stat()
	return errors.Join(linkErr, namedErr, outErr) == nil && !link.Mode().IsRegular() && os.SameFile(named, out)
}

// Write adds to the output. An error stays, and Flush and Commit return it too.
func (s *Stream) Write(p []byte) (int, error) {
	s.fresh = s.fresh || len(p) > 0
	return s.buffer.Write(p)
}

// Flush passes on all that has been written, if anyone can be reading it yet.
func (s *Stream) Flush() error {
	if !s.live || !s.fresh {
		return nil
	}
	s.fresh = false
	err := s.buffer.Flush()
	if err == nil && s.packer != nil {
		err = s.packer.Flush()
	}
	if err == nil {
		err = s.outer.Flush()
	}
	return err
}

// Measure shows a progress bar for the bytes written from now on, for work that
// has no input left to measure.
func (s *Stream) Measure() {
	if s.progress == nil {
		s.progress = s.con.Progress("writing", -1)
	}
}

// Commit ends the output, and puts a file in its place.
func (s *Stream) Commit() error {
	defer s.Discard()
	err := s.buffer.Flush()
	for _, layer := range []io.Closer{s.packer, s.spelling} {
		if err == nil && layer != nil {
			err = layer.Close()
		}
	}
	if err == nil {
		err = s.outer.Flush()
	}
	if err == nil && s.file != nil {
		err = s.file.Commit()
	}
	s.done = err == nil
	return err
}

// Discard ends output that has failed, and after Commit does nothing. A file
// stays as it was. A pipe cannot, so it gets all that was written, but with its
// compression unfinished, for the reader to notice.
func (s *Stream) Discard() {
	s.progress.Stop()
	if s.done {
		return
	}
	s.done = true
	_ = s.Flush() // the first failure is the one to report
	if s.file != nil {
		s.file.Discard()
	}
}

// meter counts the output for the progress bar.
type meter struct {
	stream *Stream
	w      io.Writer
}

func (m meter) Write(p []byte) (n int, err error) {
	const step = 16 << 20
	for n < len(p) && err == nil {
		var wrote int
		wrote, err = m.w.Write(p[n:min(n+step, len(p))])
		m.stream.progress.Add(wrote)
		n += wrote
	}
	return n, err
}

// spell returns a writer of one line of base64 or hex, which Close ends.
func spell(encoding form.Encoding, w io.Writer) io.WriteCloser {
	if encoding == form.Hex {
		return line{hex.NewEncoder(w), w}
	}
	return line{base64.NewEncoder(base64.StdEncoding, w), w}
}

type line struct {
	io.Writer
	under io.Writer
}

func (l line) Close() error {
	if encoder, ok := l.Writer.(io.Closer); ok {
		if err := encoder.Close(); err != nil {
			return err
		}
	}
	_, err := io.WriteString(l.under, "\n")
	return err
}
