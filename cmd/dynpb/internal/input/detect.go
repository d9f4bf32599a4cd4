package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file finds the form of a source, and chooses how to read it.

// begin finds the form of raw, and sets s.read to suit it.
func (s *Source) begin(raw io.Reader) error {
	s.raw = &replayable{source: s, reader: raw}
	if s.Live {
		s.raw.keep = math.MaxInt64
	}
	if err := s.chooseForm(); err != nil {
		return err
	}
	content := s.unwrap(s.raw)
	if s.trial {
		_, _ = content.Peek(bufferSize) // which cannot wait
	}
	s.head = bytes.Clone(peekBuffered(content))
	if s.Framing == record.Lines && s.Encoding == "" {
		return s.errorOfFile(errors.New("--framing lines needs to know how each line spells its bytes"), cmp.Or(s.Diagnose(nil), "Give --encoding base64, hex, escaped or decimal."))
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
func (s *Source) chooseForm() error {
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
	s.Encoding = o.Encoding.Or(named.Encoding)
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
		if named.TFRecord && s.options.SkipDamaged || empty && (named.TFRecord || named.Shard && !named.Known) || record.IsTFRecord(start[min(s.Skipped, len(start)):]) {
			s.Framing = record.TFRecord
		}
	}
}
