package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/term"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/raw"
	"github.com/dynpb/dynpb/internal/view"
)

// orUntyped lets a feed that has no schema give messages whose fields are all
// unknown, so that they are checked, salvaged and explained like any others.
func (f *feed) orUntyped() (err error) {
	if f.typ != nil || f.schema != nil {
		return nil
	}
	if f.Format != dynamic.Binary {
		return fmt.Errorf("%s: only binary can be read without a schema, and this is %v\n  Name its .proto files with -p", f.Name, f.Format)
	}
	f.typ, err = dynamic.NewResolver().Type(raw.TypeName)
	return err
}

// columns returns the width of the terminal, or 0 if the output goes elsewhere.
func columns(con *console.Console) int {
	width, _, err := term.GetSize(int(con.Out.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// lineWidth returns the length for lines that people read.
func lineWidth(con *console.Console) int {
	const narrowest = 40
	return max(min(cmp.Or(columns(con), view.Width), view.Width), narrowest)
}

// onlyFiles adds advice if a command's first operand is no file, and unlike the
// next, so that it may have been meant as a path.
func onlyFiles(command string, operands []string, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if ok && len(operands) > 1 && e.Name == operands[0] && errors.Is(err, fs.ErrNotExist) && filepath.Ext(e.Name) != filepath.Ext(operands[1]) {
		e.Advice = command + " takes files, and no path. For one part of a message: dynpb get PATH FILE"
	}
	return err
}
