package feed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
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
	for _, set := range r.loaded {
		if input.IsAmong(name, set.Inputs()) {
			return "the schema"
		}
	}
	return ""
}

func (r *Reader) notePermissions(input fs.FileInfo) {
	if input.Mode().IsRegular() {
		r.closed.Or(uint32(^input.Mode() & 0o066))
	}
}

// Withheld returns the permissions that some file which has been read does not give to its group
// or to others. A new file that is made from the input must not give them either.
func (r *Reader) Withheld() fs.FileMode { return fs.FileMode(r.closed.Load()) }

// Bytes returns the content of a file.
func (r *Reader) Bytes(name string) ([]byte, error) {
	r.operands.Store(name, true)
	if err := r.claim(name); err != nil {
		return nil, err
	}
	if name == input.Stdin {
		data, err := io.ReadAll(r.Console.In)
		if err == nil && len(data) == 0 {
			err = errors.New("standard input is empty, as after a program that has failed\n  For an empty value, give --set")
		}
		return data, err
	}
	if info, err := os.Stat(name); err == nil {
		r.notePermissions(info)
	}
	return os.ReadFile(name)
}

// Operand returns the one message in a file, for a command that writes to output.
// The flags that describe the input do not apply.
func (r *Reader) Operand(name string, typ *dynamic.Type, output string) (it Item, _ error) {
	r.operands.Store(name, true)
	f, err := r.open(name, input.Options{MaxSize: r.Input.MaxSize}, typ)
	if err != nil {
		return it, err
	}
	f.Type = typ
	err = input.Guard(func() error {
		if err := cmp.Or(advise.CheckOneReading(f.Source, typ), f.checkFit(), f.CheckOverwrite(output, false)); err != nil {
			return err
		}
		rec, err := f.Next()
		if _, after := f.Next(); errors.Is(err, io.EOF) || err == nil && !errors.Is(after, io.EOF) {
			return fmt.Errorf("%s must hold exactly one message", f.Name)
		}
		if err != nil {
			return err
		}
		rec.Data = bytes.Clone(rec.Data) // to outlast the file
		it.Record = rec
		it.Message, err = f.decodeRecord(rec, typ, f.options)
		return err
	}, f.Source)
	return it, errors.Join(err, f.Close())
}
