package output

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/safefile"
)

// Stream is buffered output, to standard output or to a file that appears only when it is
// complete. It is not safe for concurrent use.
type Stream struct {
	con *console.Console
	// layers are the writers that the bytes pass through, in that order. The first and the last are buffers.
	layers   []io.Writer
	file     *safefile.File // nil for standard output
	terminal string         // names the output, if that is a terminal
	progress *console.Progress
	live     bool // whether anyone can read before commit
	fresh    bool // whether anything was written since the last Flush
	used     bool // whether anything was written at all
	done     bool
}

// create opens a stream that has no layers yet. A new file lacks the withheld permissions.
func create(con *console.Console, name string, withheld fs.FileMode) (*Stream, error) {
	s := &Stream{con: con, live: true}
	var w io.Writer
	if isStdout(con, name) {
		w = con.Text()
		if console.IsTerminal(con.Out) {
			s.terminal = "standard output"
		}
	} else {
		file, err := safefile.Create(name, withheld)
		if err != nil {
			return nil, err
		}
		s.file, s.live, w = file, !file.Hidden(), file
		if device := file.Device(); device != nil && console.IsTerminal(device) {
			w, s.terminal = console.Escaping(file), name
		}
	}
	s.push(bufio.NewWriterSize(meter{s, w}, layer.BufferSize))
	return s, nil
}

// habits are what a changed copy keeps of its input, beside the form.
type habits struct {
	spelling layer.Spelling
	margins  *layer.Margins // nil for none
	charset  layer.Charset
}

// addLayers makes the stream write a form.
func (s *Stream) addLayers(to form.Form, keep habits) error {
	isOneLine := to.Encoding != "" && !to.ValuePerLine()
	encodesLast := isOneLine && !to.Wrapped
	isBinary := to.Format == form.Binary && to.Encoding == ""
	if s.terminal != "" && !encodesLast && (isBinary || to.Compression != "") {
		return errors.New("the output is binary, and " + s.terminal + " is a terminal\n  Give -o FILE, redirect it, or use --to json, --to text or --to-encoding base64.")
	}
	if encodesLast {
		s.push(layer.Encode(to.Encoding, keep.spelling, s.layers[0], "\n"))
	}
	if keep.margins != nil {
		s.push(keep.margins.Around(s.layers[0]))
	}
	if to.Compression != "" {
		s.push(layer.Compress(to.Compression, s.layers[0]))
	}
	if isOneLine && to.Wrapped {
		s.push(layer.Encode(to.Encoding, keep.spelling, s.layers[0], "\n"))
	}
	if keep.charset != "" && s.terminal == "" {
		s.push(layer.FromUTF8(keep.charset, s.layers[0]))
	}
	if len(s.layers) > 1 {
		s.push(bufio.NewWriterSize(s.layers[0], layer.BufferSize))
	}
	return nil
}

func (s *Stream) push(w io.Writer) { s.layers = slices.Insert(s.layers, 0, w) }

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

// Write adds to the output. An error stays, and Flush and commit return it too.
func (s *Stream) Write(p []byte) (int, error) {
	s.used = s.used || len(p) > 0
	s.fresh = s.fresh || len(p) > 0
	return s.layers[0].Write(p)
}

// Flush passes on all that has been written, if anyone can be reading it yet.
func (s *Stream) Flush() error {
	if !s.live || !s.fresh {
		return nil
	}
	s.fresh = false
	return s.drain(false)
}

// drain passes on what each layer holds, and with closes ends it.
func (s *Stream) drain(closes bool) (err error) {
	for _, w := range s.layers {
		if closer, ok := w.(io.Closer); ok && closes {
			err = closer.Close()
		} else if flusher, ok := w.(interface{ Flush() error }); ok {
			err = flusher.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Measure shows a progress bar for the bytes written from now on, for work that
// has no input left to measure.
func (s *Stream) Measure() {
	if s.progress == nil {
		s.progress = s.con.Progress("writing", -1)
	}
}

// commit ends the output, and puts a file in its place.
func (s *Stream) commit() error {
	err := s.drain(true)
	if err == nil && s.file != nil {
		err = s.file.Commit()
	}
	s.done = err == nil
	return err
}

// discard ends output that has failed, and after commit does nothing. A file
// stays as it was. A pipe cannot, so it gets all that was written, but with its
// compression unfinished, for the reader to notice.
func (s *Stream) discard() {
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
