// Package input turns a file or a pipe into records. It takes off compression,
// encoding and framing, needs no schema to do so, and says where and why when
// the records or their messages cannot be read.
package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/encoding"
)

// Stdin is the file name that stands for standard input.
const Stdin = "-"

// Options are what the user has said about the input.
type Options struct {
	Format   form.Choice[dynamic.Format]
	Framing  form.Choice[record.Framing]
	Encoding form.Choice[form.Encoding]
	MaxSize  form.Size // 0 for the defaults
}

// Source is one open input. It is not safe for concurrent use, but its records are.
type Source struct {
	// Name is what messages call the input, and Path is "" for standard input.
	Name, Path string
	form.Form
	// Wrapped is whether the compression lies outside the encoding, not inside.
	Wrapped bool
	// Live is whether reading may have to wait, as on a pipe.
	Live bool
	// OnWait, if set, is called before each read of a Live source.
	OnWait func()

	options  Options
	file     *os.File
	info     fs.FileInfo
	start    int64 // where reading began, in a file that is not Live
	raw      *tap
	claimed  uint64 // the size of the content, if its compression says
	mapped   mmap.MMap
	progress *console.Progress
	head     []byte // the first bytes inside the compression and encoding
	read     func() (*Record, error)
	ahead    []result
	end      error
}

type result struct {
	rec *Record
	err error
}

// Open opens a file, or Stdin, and finds out its form.
func Open(con *console.Console, name string, options Options) (*Source, error) {
	s := &Source{Name: "standard input", file: con.In, options: options}
	var err error
	if name != Stdin {
		s.Name, s.Path = name, name
		s.file, err = os.Open(name)
	}
	if err == nil {
		s.info, err = s.file.Stat()
	}
	if err != nil {
		err = s.fail(err)
		if e, ok := errors.AsType[*Error](err); ok && options.Encoding.Value != "" {
			e.Advice = "If this is the payload itself, pipe it in: echo PAYLOAD | dynpb ..."
		}
		return nil, err
	}
	total := int64(-1)
	if s.info.Mode().IsRegular() {
		s.start, err = s.file.Seek(0, io.SeekCurrent)
		total = s.info.Size() - s.start
	}
	s.Live = total < 0 || err != nil
	if out, err := con.Out.Stat(); err == nil && !s.Live && os.SameFile(out, s.info) {
		return nil, errors.Join(&Error{Name: s.Name, Position: Position{Offset: -1}, Err: errors.New("is also standard output"),
			Advice: "After > the shell has emptied it already. To replace a file, use -i or -o."}, s.Close())
	}
	if console.IsTerminal(s.file) {
		con.Notef("reading from the terminal; name a file, or paste the input and press Ctrl-D")
	} else {
		s.progress = con.Progress(s.Name, total)
	}
	if err := s.begin(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// begin settles the form and sets s.read to suit it.
func (s *Source) begin() error {
	if s.info.IsDir() {
		return &Error{Name: s.Name, Position: Position{Offset: -1}, Err: errors.New("is a folder"),
			Advice: "Name the files in it. A schema's folder goes after -p."}
	}
	if err := s.chooseFormat(); err != nil {
		return err
	}
	s.raw = &tap{source: s, keep: s.Live}
	content := s.unwrap(s.raw)
	// An empty shard has no header to be known by, and holds no message.
	if s.Format == dynamic.Binary && !s.options.Framing.Given && form.EndingOf(s.Path).TFRecord {
		if _, err := content.Peek(1); errors.Is(err, io.EOF) {
			s.Framing = record.TFRecord
		}
	}
	if !s.HoldsOne() || s.Compression == "" {
		s.raw.keep, s.raw.kept = false, nil
	}
	if _, err := content.Peek(1); err == nil {
		head, _ := content.Peek(content.Buffered())
		s.head = append(s.head, head...)
	}
	switch {
	case s.Format == dynamic.JSON:
		s.read = newJSONValues(s, utf8Text(content)).next
	case s.ValuePerLine():
		s.read = newLines(s, utf8Text(content)).next
	case s.Framing != form.Unframed:
		s.read = s.frames(content)
	default:
		s.read = func() (*Record, error) { return s.readWhole(content) }
	}
	return nil
}

func (s *Source) chooseFormat() error {
	o := &s.options
	s.Format, s.Framing, s.Encoding = o.Format.Or(form.EndingOf(s.Path).Format), o.Framing.Value, o.Encoding.Value
	switch {
	case s.Format == dynamic.Binary || s.Framing == form.Unframed:
	case s.Format == dynamic.JSON && s.Framing == record.Delimited: // as JSON Lines are
		s.Framing = form.Unframed
	case o.Format.Given:
		return fmt.Errorf("--framing %v is for binary input, not --from %v\n  --to-framing frames the output", s.Framing, s.Format)
	default:
		s.Format = dynamic.Binary
	}
	return nil
}

func (s *Source) frames(content *bufio.Reader) func() (*Record, error) {
	frames := record.NewReader(content, s.Framing)
	frames.MaxSize = int(s.limit())
	return func() (*Record, error) {
		rec, err := frames.Next()
		if rec.Frame == nil {
			return nil, s.fail(err)
		}
		return &Record{Record: rec, Source: s}, s.fail(err)
	}
}

// limit is the size of the largest record to accept.
func (s *Source) limit() form.Size {
	switch {
	case s.options.MaxSize > 0:
		return s.options.MaxSize
	case s.Format == dynamic.Binary && s.Framing == form.Unframed:
		return form.Largest
	}
	return encoding.MaxSize // which is also that of a record
}

// Next returns the next record, or io.EOF, or an *Error. An error comes with a
// record if reading can go on past it. That record's Data is nil, or is the
// part that could be read of a message that is alone in its file.
func (s *Source) Next() (*Record, error) {
	if len(s.ahead) > 0 {
		next := s.ahead[0]
		s.ahead[0], s.ahead = result{}, s.ahead[1:]
		return next.rec, next.err
	}
	return s.advance()
}

func (s *Source) advance() (*Record, error) {
	if s.end != nil {
		return nil, s.end
	}
	rec, err := s.read()
	if rec == nil || s.HoldsOne() {
		s.end = io.EOF
		s.progress.Stop()
	}
	return rec, err
}

// Ahead yields the sound records that Next will return first, and keeps them for it.
func (s *Source) Ahead(yield func(*Record) bool) {
	for i := 0; ; i++ {
		if i == len(s.ahead) {
			rec, err := s.advance()
			s.ahead = append(s.ahead, result{rec, err})
		}
		if next := s.ahead[i]; next.err != nil || !yield(next.rec) {
			return
		}
	}
}

// Peek returns up to n records from Ahead. It stops early rather than hold much
// memory, or wait on a pipe for a second.
func (s *Source) Peek(n int) (records []*Record) {
	const enough = 1 << 20
	size := 0
	for rec := range s.Ahead {
		records, size = append(records, rec), size+len(rec.Data)
		if len(records) == n || s.Live || size >= enough && len(records) >= 2 {
			break
		}
	}
	return records
}

// IsSingle reports whether the source is known to be one message and no stream.
// Ask before calling Next.
func (s *Source) IsSingle() bool {
	return s.HoldsOne() || s.Format == dynamic.JSON && !s.Live && len(s.Peek(2)) == 1 && s.end != nil
}

// Is reports whether the named file is the one that s reads.
func (s *Source) Is(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !s.Live && os.SameFile(info, s.info)
}

// Close releases the source and may be called again. It fails if a mapped file
// has shrunk, since what was read of it cannot then be trusted.
func (s *Source) Close() error {
	s.progress.Stop()
	var err error
	if s.mapped != nil {
		err = errors.Join(s.checkSize(), s.mapped.Unmap())
		s.mapped = nil
	}
	if s.Path != "" {
		_ = s.file.Close() // it was only read
	}
	return err
}

// tap is the bottom layer, through which the file's own bytes pass.
type tap struct {
	source *Source
	err    error
	// kept lets a pipe be read again, for as long as keep is set.
	keep bool
	kept [][]byte
}

func (t *tap) Read(p []byte) (n int, err error) {
	s := t.source
	if t.err != nil {
		return 0, t.err
	}
	if s.Live && s.OnWait != nil {
		s.OnWait()
	}
	n, t.err = s.file.Read(p)
	s.progress.Add(n)
	if t.keep {
		t.kept = append(t.kept, append([]byte(nil), p[:n]...))
	}
	return n, t.err
}
