package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// This file reads the files that flags name, beside the input.

// claim refuses a second use of standard input, which would find it empty.
func (r *Reader) claim(name string) error {
	if name == input.Stdin && r.stdinUsed.Swap(true) {
		return errors.New("standard input can be read only once, and is named twice")
	}
	return nil
}

// UseOf says what the run has read the named file as, beside its input, or returns "".
func (r *Reader) UseOf(name string) string {
	for operand := range r.operands.Range {
		if input.IsAmong(name, []string{operand.(string)}) {
			return "the value of an edit"
		}
	}
	for _, schema := range r.schemas {
		if input.IsAmong(name, schema.Inputs()) {
			return "the schema"
		}
	}
	return ""
}

// Bytes returns the content of a file.
func (r *Reader) Bytes(name string) ([]byte, error) {
	r.operands.Store(name, true)
	if err := r.claim(name); err != nil {
		return nil, err
	}
	if name == input.Stdin {
		return io.ReadAll(r.Console.In)
	}
	return os.ReadFile(name)
}

// Message returns the one message in a file, for a command that writes to output,
// in place or not. The flags that describe the input do not apply.
func (r *Reader) Message(name string, typ *dynamic.Type, output string, inPlace bool) (*dynamic.Message, error) {
	it, _, err := r.operand(name, typ, output, inPlace)
	return it.Message, err
}

// Document is Message as a [dynamic.Document], which has the zeros that the file spells out.
func (r *Reader) Document(name string, typ *dynamic.Type, output string, inPlace bool) (any, error) {
	it, format, err := r.operand(name, typ, output, inPlace)
	if err != nil {
		return nil, err
	}
	return dynamic.Document(format, it.Record.Data, r.FormatOptions(true)...), nil
}

func (r *Reader) operand(name string, typ *dynamic.Type, output string, inPlace bool) (it Item, format dynamic.Format, err error) {
	r.operands.Store(name, true)
	f, err := r.open(name, input.Options{MaxSize: r.Input.MaxSize}, typ)
	if err != nil {
		return it, format, err
	}
	f.Type, f.schema = typ, &load.Schema{Resolver: typ.Resolver()}
	err = input.Guard(func() error {
		f.checkFit()
		if f.misfit && inPlace {
			return fmt.Errorf("%s does not seem to have the type %v, so -i does not take it in\n  Write to another file with -o", f.Name, typ)
		}
		if err := f.CheckOverwrite(output, false); err != nil {
			return err
		}
		rec, err := f.Next()
		if _, after := f.Next(); errors.Is(err, io.EOF) || err == nil && !errors.Is(after, io.EOF) {
			return fmt.Errorf("%s must hold exactly one message", f.Name)
		}
		if err == nil {
			rec.Data = bytes.Clone(rec.Data) // to outlast the file
			it = Item{Record: rec}
			err = (&pass{Feed: f}).decodeItem(typ, &it)
		}
		return err
	}, f.Source)
	return it, f.Format, errors.Join(err, f.Close())
}
