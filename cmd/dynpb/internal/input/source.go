package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/yaml"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Options are what the user has said about the input. Each choice that is given overrides
// what the file's name or its start would say.
type Options struct {
	Format      form.Choice[form.Format]
	Framing     form.Choice[record.Framing]
	Encoding    form.Choice[form.Encoding]
	Compression form.Choice[form.Compression]
	SkipBytes   form.Choice[int]
	MaxSize     form.Size // 0 for the defaults
	// SkipDamaged looks for the next record after damage to a frame, where the framing allows.
	SkipDamaged bool
	// ArrayIsMessage makes an outermost JSON array one record, and not a list of records.
	ArrayIsMessage bool
	// OpensEnvelope takes for the message the object inside Kubernetes' envelope.
	OpensEnvelope bool
	// Force reads the input as the flags say, even if it seems to have another framing or type.
	Force bool
}

// Source is the records of a file. It is not safe for concurrent use, but its records are.
type Source struct {
	*File
	form.Form
	Options Options
	// Head is the first bytes inside the compression and the encoding.
	Head []byte
	// Margins are complete once all has been read.
	Margins layer.Margins

	// inner is what --decompress says of the bytes that an encoding spells.
	inner   form.Choice[form.Compression]
	decoder *layer.Decoder // nil without an encoding, and with a value a line
	framer  framer
	// ahead has what Peek has read, and what a framer has met on its way to a record.
	ahead []result
	ended bool
}

// framer cuts content into records. next is as Source.Next, and is not called again once it
// has returned no record.
type framer interface {
	next() (*Record, error)
}

type result struct {
	rec *Record
	err error
}

const tfRecordHeader = 12

// Records builds the pipe over the file, and may be called once.
func (f *File) Records(options Options) (*Source, error) {
	s := &Source{File: f, Options: options, inner: options.Compression}
	named := form.EndingOf(f.Path)
	if err := s.chooseForm(named); err != nil {
		return nil, err
	}
	content := layer.Buffer(f.bytes)
	if s.Encoding != "" || s.Framing == record.Lines {
		content = s.decompress(s.compressionOfText(content), content)
	}
	if s.Encoding != "" && !s.ValuePerLine() {
		s.Wrapped = s.Compression != ""
		s.decoder = layer.Decode(s.Encoding, layer.ToUTF8(content), !s.HoldsOne())
		content = layer.Buffer(s.decoder)
	}
	if !s.ValuePerLine() {
		content = s.decompress(s.compressionOf(content, named.Compression), content)
	}
	if f.file == nil {
		_, _ = content.Peek(layer.BufferSize) // a sample cannot wait
	}
	s.Head = bytes.Clone(layer.AtHand(content))
	if s.isTFRecord(content, named) {
		s.Framing = record.TFRecord
	}
	s.framer = s.newFramer(content)
	return s, nil
}

func (s *Source) newFramer(content *bufio.Reader) framer {
	switch {
	case s.Format == form.JSON:
		return newJSONValues(s, layer.ToUTF8(content))
	case s.Format == form.YAML:
		return &yamlDocuments{source: s, text: layer.ToUTF8(content)}
	case s.ValuePerLine():
		return newLines(s, layer.ToUTF8(content))
	case s.Format != form.Binary:
		return &whole{s, layer.ToUTF8(content)}
	case s.HoldsOne():
		return &whole{s, content}
	}
	return newFrames(s, content)
}

// chooseForm follows the flags and the file's name.
func (s *Source) chooseForm(named form.Ending) error {
	o := &s.Options
	s.Format, s.Framing, s.Encoding = o.Format.Or(named.Format), o.Framing.Value, o.Encoding.Or(named.Encoding)
	hasEncodedLines := s.Framing == record.Lines && o.Encoding.Value != ""
	switch {
	case s.Format == form.Binary || s.Framing == form.Unframed:
	case s.Format == form.JSON && form.IsJSONFraming(s.Framing) && !hasEncodedLines:
		s.Framing = form.Unframed
	case o.Format.Given:
		return fmt.Errorf("--framing %v is for binary input, not --from %v\n  --to-framing frames the output", s.Framing, s.Format)
	default:
		s.Format = form.Binary
	}
	if s.Format != form.Binary && o.SkipBytes.Value > 0 {
		return fmt.Errorf("--skip-bytes is for binary input, and %s is read as %v", s.Name, s.Format)
	}
	return nil
}

func (s *Source) decompress(compression form.Compression, content *bufio.Reader) *bufio.Reader {
	if compression == "" {
		return content
	}
	s.Compression = compression
	return layer.Buffer(s.bounded(layer.Decompress(compression, content, s.limit(), &s.Margins)))
}

// compressionOfText finds the compression that lies outside an encoding. No encoding starts
// as a compression does, so --decompress may be meant for what lies inside.
func (s *Source) compressionOfText(content *bufio.Reader) form.Compression {
	if s.inner == form.Given[form.Compression]("") {
		return ""
	}
	outer := layer.CompressionOf(content)
	if layer.StartsWith(content, "\x78\x9c") || layer.StartsWith(content, "\x78\xda") || layer.StartsWith(content, "\x78\x01") {
		outer = form.Zlib
	}
	if outer.Flag() == s.inner.Value {
		s.inner.Given = false
	}
	return outer
}

// compressionOf finds the compression of binary content: by its flag, by certain evidence in
// the content, or else by the file's name.
func (s *Source) compressionOf(content *bufio.Reader, byName form.Compression) form.Compression {
	if s.inner.Given && s.inner.Value != form.Snappy {
		return s.inner.Value
	}
	magic := layer.CompressionOf(content)
	switch start := layer.AtHand(content); {
	case s.inner.Given && magic != form.SnappyStream:
		return form.Snappy
	case s.mayBeTFRecord() && startsWithTFRecord(content, 0): // its length may look like magic
		return ""
	case magic == form.Zstd && s.Format == form.Binary && isMessageLikeZstd(content):
		return ""
	case magic != "":
		return magic
	case s.inner.Value == form.Zlib && len(layer.InflateStart(start, 1)) > 0: // inside other zlib
		return form.Zlib
	case s.mayBeTFRecord() && record.IsTFRecord(layer.InflateStart(start, tfRecordHeader)):
		return form.Zlib
	case (byName == form.Zlib || byName == form.Snappy) && s.Compression == "":
		return byName
	}
	return ""
}

// isMessageLikeZstd reports whether all of content is a small message that is no zstd, although
// it starts with zstd's magic number. So does a message that has 6069 in field 5.
func isMessageLikeZstd(content *bufio.Reader) bool {
	start := layer.AtHand(content)
	if !IsMessage(start) || layer.IsZstd(start) {
		return false
	}
	_, err := content.Peek(len(start) + 1)
	return errors.Is(err, io.EOF)
}

func (s *Source) mayBeTFRecord() bool {
	return s.Format == form.Binary && s.Options.Framing.Or(record.TFRecord) == record.TFRecord
}

// isTFRecord goes by the checksum of the first header. An empty shard has no header and a
// damaged one may have lost it, so there the name decides.
func (s *Source) isTFRecord(content *bufio.Reader, named form.Ending) bool {
	if !s.mayBeTFRecord() {
		return false
	}
	if _, err := content.Peek(1); errors.Is(err, io.EOF) {
		return named.IsEmptyTFRecord()
	}
	return named.TFRecord && s.Options.SkipDamaged || startsWithTFRecord(content, s.Options.SkipBytes.Value)
}

func startsWithTFRecord(content *bufio.Reader, skip int) bool {
	start, _ := content.Peek(min(skip, layer.BufferSize) + tfRecordHeader)
	return record.IsTFRecord(start[min(skip, len(start)):])
}

// limit is the size of the largest record to accept.
func (s *Source) limit() form.Size {
	switch {
	case s.Options.MaxSize > 0:
		return s.Options.MaxSize
	case s.Format == form.Binary && s.Framing == form.Unframed:
		return form.Largest
	case s.Format == form.YAML:
		return yaml.MaxSize
	}
	return form.RecordLimit
}

// Next returns the next record, or io.EOF, or an *Error. An error comes with a record if
// reading can go on past it. That record's Data is nil, or is the part that could be read of a
// message that is alone in its file.
func (s *Source) Next() (*Record, error) {
	if len(s.ahead) == 0 {
		rec, err := s.advance()
		if len(s.ahead) == 0 {
			return rec, err
		}
		s.ahead = append(s.ahead, result{rec, err})
	}
	next := s.ahead[0]
	s.ahead[0], s.ahead = result{}, s.ahead[1:]
	return next.rec, next.err
}

func (s *Source) advance() (*Record, error) {
	if s.ended {
		return nil, io.EOF
	}
	rec, err := s.framer.next()
	if s.ended = rec == nil || s.HoldsOne(); s.ended {
		s.progress.Stop()
	}
	return rec, err
}

// Peek returns up to n of the sound messages that Next will return first, and keeps them for
// Next. It stops early rather than hold much memory, or wait on a pipe for a second message.
func (s *Source) Peek(n int) (records []*Record) {
	const maxSize, maxRecords = 1 << 20, 1 << 16
	for i, size := 0, 0; i < maxRecords; i++ {
		if i == len(s.ahead) {
			rec, err := s.advance()
			s.ahead = append(s.ahead, result{rec, err})
		}
		rec, err := s.ahead[i].rec, s.ahead[i].err
		isSkipped := err != nil && s.Options.SkipDamaged && !s.HoldsOne()
		if rec != nil && (rec.Kind != Message || isSkipped) {
			continue
		}
		if err != nil {
			break
		}
		records, size = append(records, rec), size+len(rec.Data)
		if len(records) == n || s.Live || size >= maxSize && len(records) >= 2 {
			break
		}
	}
	return records
}

// IsSingle reports whether the source is known to be one message, and no stream. Ask before calling Next.
func (s *Source) IsSingle() bool {
	return s.HoldsOne() || s.Format != form.Binary && !s.Live && len(s.Peek(2)) == 1 && s.ended
}

// IsEmpty reports whether the source has no content.
func (s *Source) IsEmpty() bool { return len(s.Head) == 0 }

// Spelling returns how the input writes base64, as far as its start shows.
func (s *Source) Spelling() (spelling layer.Spelling) {
	if s.decoder != nil {
		spelling = s.decoder.Spelling
		// Frames on lines of their own would run together without their padding.
		spelling.Unpadded = spelling.Unpadded && !s.HasFramePerLine()
		return spelling
	}
	text := layer.AsUTF8(s.Head)
	// The last line may be cut, and would seem to lack its padding.
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		spelling = spelling.Like(line)
	}
	return spelling
}
