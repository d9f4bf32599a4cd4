package output

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
)

const bufferSize = 64 << 10

// Stream is buffered output, to standard output or to a file that appears only
// when it is complete. It is not safe for concurrent use.
type Stream struct {
	con    *console.Console
	buffer *bufio.Writer
	// layers are the compression and the encoding, the inner one first.
	layers     []io.Closer
	compressor compressor    // nil without compression
	under      io.Writer     // what that writes to
	margins    *form.Margins // to write around it, or nil
	outer      *bufio.Writer // under all layers
	file       *safeFile     // nil for standard output
	progress   *console.Progress
	live       bool // whether anyone can read before Commit
	fresh      bool // whether anything was written since the last Flush
	done       bool
}

// Stdout opens standard output for lines of text.
func Stdout(con *console.Console) *Stream {
	s, _ := create(con, "", form.Form{Format: dynamic.Text}, form.Spelling{}, 0) // only a file or binary can fail
	return s
}

func create(con *console.Console, name string, to form.Form, spelling form.Spelling, withheld fs.FileMode) (*Stream, error) {
	s := &Stream{con: con, live: true}
	var w io.Writer
	terminal := ""
	if isStdout(con, name) {
		w = con.Text()
		if console.IsTerminal(con.Out) {
			terminal = "standard output"
		}
	} else {
		file, err := createFile(name, withheld)
		if err != nil {
			return nil, err
		}
		s.file, s.live, w = file, !file.Hidden(), file
		if device := file.Device(); device != nil && console.IsTerminal(device) {
			w, terminal = console.Escaping(file), name
		}
	}
	encoded := to.Encoding != "" && (to.Compression == "" || !to.ValuePerLine() && !to.Wrapped)
	if terminal != "" && !encoded && (to.Format == dynamic.Binary || to.Compression != "") {
		if s.file != nil {
			s.file.Discard()
		}
		return nil, errors.New("the output is binary, and " + terminal + " is a terminal\n  Give -o FILE, redirect it, or use --to json, --to text or --to-encoding base64.")
	}
	s.outer = bufio.NewWriterSize(meter{s, w}, bufferSize)
	w = s.outer
	if to.Wrapped {
		w = s.compress(to.Compression, w)
	}
	if to.Encoding != "" && !to.ValuePerLine() {
		line := spell(to.Encoding, spelling, w, "\n")
		s.layers, w = slices.Insert(s.layers, 0, io.Closer(line)), line
	}
	if to.Compression != "" && !to.Wrapped {
		w = s.compress(to.Compression, w)
	}
	s.buffer = bufio.NewWriterSize(w, bufferSize) // outer itself, if there is nothing between
	return s, nil
}

func (s *Stream) compress(compression form.Compression, w io.Writer) io.Writer {
	s.compressor, s.under = newCompressor(compression, w), w
	s.layers = slices.Insert(s.layers, 0, io.Closer(s.compressor))
	return s.compressor
}

// keepMargins writes around the compressed data what lay around an input's. Call it
// before writing; what comes after is needed only by Commit.
func (s *Stream) keepMargins(margins *form.Margins) error {
	s.margins = margins
	_, err := s.under.Write(margins.Before)
	return err
}

// closeLayer ends a layer, and after the compression adds its margin.
func (s *Stream) closeLayer(layer io.Closer) error {
	err := layer.Close()
	if err == nil && s.margins != nil && layer == io.Closer(s.compressor) {
		_, err = io.Copy(s.under, io.MultiReader(bytes.NewReader(s.margins.After), io.LimitReader(zeros{}, s.margins.Zeros)))
	}
	return err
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
	if err == nil && s.compressor != nil {
		err = s.compressor.Flush()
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
	if s.margins != nil && s.margins.TooLarge {
		return errors.New("the input's skippable zstd frames are too large to keep\n  To go on without them, pipe it through zstd -dc")
	}
	err := s.buffer.Flush()
	for _, layer := range s.layers {
		if err == nil {
			err = s.closeLayer(layer)
		}
	}
	if err == nil {
		err = s.outer.Flush()
	}
	if err == nil && s.file != nil {
		err = s.commitFile()
	}
	s.done = err == nil
	if s.done && s.margins != nil && s.margins.Indexed {
		s.con.Warnf("the input had an index of its zstd frames, which the output lacks")
	}
	return err
}

// commitFile puts the file in its place, and says what is unusual about that.
func (s *Stream) commitFile() error {
	f := s.file
	if err := f.Commit(); err != nil {
		return err
	}
	if f.ownerLost {
		s.con.Warnf("%s now belongs to you, since you may not give it its old owner and group", f.name)
	}
	return nil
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
