// Package input turns a file or a pipe into records. It takes off compression,
// encoding and framing, needs no schema to do so, and says where and why when
// the records or their messages cannot be read.
package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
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
	raw      *tap
	inner    form.Choice[form.Compression] // what the flag says of the content inside any encoding
	decoder  *decoder                      // nil without an encoding, and with a value a line
	claimed  uint64                        // the size of the content, if its compression says
	mapped   mmap.MMap
	progress *console.Progress
	head     []byte // the first bytes inside the compression and encoding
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
		return nil, errors.Join(s.errorOfFile(errors.New("is also standard output"), "After > the shell has emptied it already. To replace a file, use -i or -o."), s.Close())
	}
	if console.IsTerminal(s.file) {
		con.Notef("reading from the terminal; name a file, or paste the input and press Ctrl-D")
	} else {
		s.progress = con.Progress(s.Name, total)
	}
	if s.info.IsDir() {
		err = s.errorOfFile(errors.New("is a folder"), "Name the files in it. A schema's folder goes after -p.")
	} else {
		err = s.begin(s.file)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// begin finds the form of raw, and sets s.read to suit it.
func (s *Source) begin(raw io.Reader) error {
	s.raw = &tap{source: s, reader: raw}
	if s.Live {
		s.raw.keep = math.MaxInt64
	}
	start := buffered(s.raw)
	if err := s.chooseForm(start); err != nil {
		return err
	}
	content := s.unwrap(start)
	if s.trial {
		_, _ = content.Peek(bufferSize) // which cannot wait
	}
	s.head = bytes.Clone(peekBuffered(content))
	if s.Framing == record.Lines && s.Encoding == "" {
		return s.errorOfFile(errors.New("--framing lines needs to know how each line spells its bytes"), cmp.Or(s.Diagnose(nil, nil), "Give --encoding base64, hex, escaped or decimal."))
	}
	s.findFraming(content)
	// Only a compressed message may have to be read twice.
	if !s.HoldsOne() || s.Compression == "" {
		s.raw.keepOnlyStart()
	}
	switch {
	case s.Format == dynamic.JSON:
		s.read = newJSONValues(s, utf8Text(content)).next
	case s.ValuePerLine():
		s.read = newLines(s, utf8Text(content)).next
	case s.HoldsOne():
		s.read = func() (*Record, error) { return s.readWhole(content) }
	default:
		header, err := s.takeHeader(content)
		if err != nil {
			return s.fail(err)
		}
		s.read = newFrames(s, content, header).next
	}
	return nil
}

// chooseForm follows the flags and the file's name.
func (s *Source) chooseForm(raw *bufio.Reader) error {
	o, named := &s.options, form.EndingOf(s.Path)
	s.Format, s.Framing, s.Encoding = o.Format.Or(named.Format), o.Framing.Value, o.Encoding.Value
	switch {
	case s.Format == dynamic.Binary:
	case s.Format == dynamic.JSON && form.IsJSONFraming(s.Framing) && (s.Framing != record.Lines || s.Encoding == ""):
		s.Framing = form.Unframed
	case s.Framing == form.Unframed:
	case o.Format.Given:
		return fmt.Errorf("--framing %v is for binary input, not --from %v\n  --to-framing frames the output", s.Framing, s.Format)
	default:
		s.Format = dynamic.Binary
	}
	if s.Format != dynamic.Binary && o.SkipBytes.Value > 0 {
		return fmt.Errorf("--skip-bytes is for binary input, and %s is read as %v", s.Name, s.Format)
	}
	// In these framings, text cannot be the bytes themselves.
	if named.Encoding != "" && !o.Encoding.Given {
		start := peekBuffered(raw)
		if s.Framing == record.Lines || (s.Framing == record.GRPC || s.Framing == record.Confluent) && (len(start) == 0 || start[0] >= '\n' && start[0] != 0x80) {
			s.Encoding = named.Encoding
		}
	}
	return nil
}

// findFraming acts on what the content itself says about its header and its framing.
func (s *Source) findFraming(content *bufio.Reader) {
	_, err := content.Peek(1)
	empty := err == io.EOF
	if s.Format == dynamic.Binary && !s.ValuePerLine() {
		s.Skipped = s.options.SkipBytes.Value
		if !s.options.SkipBytes.Given && s.Framing == form.Unframed && startsWith(content, kubernetesMagic) {
			s.Skipped = len(kubernetesMagic)
		}
	}
	if s.mayBeTFRecord() {
		// An empty shard has no header to be known by, and a damaged one may have lost it.
		named := form.EndingOf(s.Path)
		start, _ := content.Peek(min(s.Skipped, bufferSize) + tfRecordHeader)
		if named.TFRecord && s.options.SkipDamaged || empty && (named.TFRecord || named.Shard) || record.IsTFRecord(start[min(s.Skipped, len(start)):]) {
			s.Framing = record.TFRecord
		}
	}
	switch {
	case !empty || s.Encoding == "":
	case s.HoldsOne() && s.Framing == form.Unframed:
		s.con.Warnf("%s: the %s is empty, and reads as a message with no fields", s.Name, s.Encoding.Noun())
	default:
		s.con.Warnf("%s: the %s is empty", s.Name, s.Encoding.Noun())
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
	const patience = 1 << 16 // for what is no message, which takes memory too
	for i, passed := 0, 0; passed < patience; i++ {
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
