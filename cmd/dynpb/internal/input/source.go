// Package input turns a file or a pipe into records. It takes off compression,
// encoding and framing, needs no schema to do so, and says where and why when
// the records or their messages cannot be read.
package input

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Stdin is the file name that stands for standard input.
const Stdin = "-"

// Options are what the user has said about the input.
type Options struct {
	Format   form.Choice[dynamic.Format]
	Framing  form.Choice[record.Framing]
	Encoding form.Choice[form.Encoding]
	// Compression and SkipBytes override what the content's start would say.
	Compression form.Choice[form.Compression]
	SkipBytes   form.Choice[int]
	MaxSize     form.Size // 0 for the defaults
	// SkipDamaged looks for the next record after damage to a frame, where the framing allows.
	SkipDamaged bool
	// ArrayIsMessage has an outermost JSON array be one record.
	ArrayIsMessage bool
	// OpensEnvelope takes for the message the object inside the envelope that follows Kubernetes' prefix.
	OpensEnvelope bool
	// Force reads the input as the flags say, even if it seems to have another framing or type.
	Force bool
}

// Source is one open input. It is not safe for concurrent use, but its records are.
type Source struct {
	// Name is what messages call the input, and Path is "" for standard input.
	Name, Path string
	form.Form
	// Skipped is the size of the header before the frames or the message. With a
	// value a line, each has its own.
	Skipped int
	// Margins are complete once all has been read.
	Margins form.Margins
	// Live is whether reading may have to wait, as on a pipe.
	Live bool
	// OnWait, if set, is called before each read of a Live source.
	OnWait func()

	con      *console.Console
	options  Options
	file     *os.File
	info     fs.FileInfo
	start    int64 // where reading began, in a file that is not Live
	raw      *replayable
	inner    form.Choice[form.Compression] // what the flag says of the content inside any encoding
	decoder  *decoder                      // nil without an encoding, and with a value a line
	claimed  uint64                        // the size of the content, if its compression says
	mapped   mmap.MMap
	progress *console.Progress
	head     []byte // the first bytes inside the compression and encoding
	textHead []byte // the first of the text that decoder reads
	read     func() (*Record, error)
	ahead    []result
	end      error
	// trailer is the JSON after the last record, and inArray whether an array held any.
	trailer []byte
	inArray bool
	// trial is whether the source only tries a way to read another.
	trial bool
}

type result struct {
	rec *Record
	err error
}

// Open opens a file, or Stdin, and finds out its form.
func Open(con *console.Console, name string, options Options) (*Source, error) {
	s := &Source{Name: "standard input", file: con.In, con: con, options: options}
	var err error
	if name != Stdin {
		s.Name, s.Path = name, name
		s.file, err = os.Open(name)
	}
	if err != nil {
		err = s.fail(err)
		if e, ok := errors.AsType[*Error](err); ok && options.Encoding.Value != "" {
			e.Advice = "If this is the payload itself, pipe it in: echo PAYLOAD | dynpb ..."
		}
		return nil, err
	}
	err = s.stat()
	if err == nil {
		err = s.begin(s.file)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// stat finds out what kind of file the source is, and starts to show its progress.
func (s *Source) stat() (err error) {
	s.info, err = s.file.Stat()
	if err != nil {
		return s.fail(err)
	}
	total := int64(-1)
	if s.info.Mode().IsRegular() {
		s.start, err = s.file.Seek(0, io.SeekCurrent)
		total = s.info.Size() - s.start
	}
	s.Live = total < 0 || err != nil
	switch out, err := s.con.Out.Stat(); {
	case s.info.IsDir():
		return s.errorOfFile(errors.New("is a folder"), "Name the files in it. A schema's folder goes after -p.")
	case err == nil && !s.Live && os.SameFile(out, s.info):
		return s.errorOfFile(errors.New("is also standard output"), "After > the shell has emptied it already. To replace a file, use -i or -o.")
	case console.IsTerminal(s.file):
		s.con.Notef("reading from the terminal; name a file, or paste the input and press Ctrl-D")
	default:
		s.progress = s.con.Progress(s.Name, total)
	}
	return nil
}

// limit is the size of the largest record to accept.
func (s *Source) limit() form.Size {
	switch {
	case s.options.MaxSize > 0:
		return s.options.MaxSize
	case s.Format == dynamic.Binary && s.Framing == form.Unframed:
		return form.Largest
	}
	return form.RecordLimit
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

// Ahead yields the sound messages that Next will return first, and keeps them for it.
func (s *Source) Ahead(yield func(*Record) bool) {
	const maxPassed = 1 << 16 // for what is no message, which takes memory too
	for i, passed := 0, 0; passed < maxPassed; i++ {
		if i == len(s.ahead) {
			rec, err := s.advance()
			s.ahead = append(s.ahead, result{rec, err})
		}
		switch next := s.ahead[i]; {
		case next.rec != nil && (next.rec.Kind != Message || next.err != nil && s.options.SkipDamaged && !s.HoldsOne()):
			passed++
		case next.err != nil || !yield(next.rec):
			return
		}
	}
}

// Peek returns up to n records from Ahead. It stops early rather than hold much
// memory, or wait on a pipe for a second.
func (s *Source) Peek(n int) (records []*Record) {
	const maxHeld = 1 << 20
	size := 0
	for rec := range s.Ahead {
		records, size = append(records, rec), size+len(rec.Data)
		if len(records) == n || s.Live || size >= maxHeld && len(records) >= 2 {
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

// Info describes the file as it was when it was opened.
func (s *Source) Info() fs.FileInfo { return s.info }

// IsEmpty reports whether the source has no content.
func (s *Source) IsEmpty() bool { return len(s.head) == 0 }

// Close releases the source and may be called again. It fails if a mapped file
// has changed, since what was read of it cannot then be trusted.
func (s *Source) Close() error {
	s.progress.Stop()
	err := s.checkMapped()
	if s.mapped != nil {
		err = errors.Join(err, s.mapped.Unmap())
		s.mapped = nil
	}
	if s.Path != "" {
		_ = s.file.Close() // it was only read
	}
	return err
}
