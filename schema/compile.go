package schema

// This file calls protocompile's parser, and then its lowering, which resolves names and options.
// It does not use protocompile's own driver, which allows only one file for each import path and
// one definition for each symbol in the whole load.

import (
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/fdp"
	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/parser"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/source"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

// maxRespellings is how many times a file may be respelt and compiled again. See accept.go.
const maxRespellings = 10

// syntax is what the compiler knows of a unit.
type syntax struct {
	text    *source.File
	tree    *ast.File
	lowered *ir.File
	declare sync.Once // lowers a unit that has only a descriptor
}

// A compiler turns the sources of one load into descriptor protos.
type compiler struct {
	*session
	lenient, comments bool
	begun             atomic.Bool
}

func (u *unit) sourceFile() *source.File {
	if u.syntax.text == nil {
		u.syntax.text = source.NewFile(u.Path, asEdition2024(u.Source))
	}
	return u.syntax.text
}

// parse reads u's source, which needs none of its imports.
func (c *compiler) parse(u *unit) {
	if begun := c.begun.Swap(true); !begun {
		c.prelude() // the first caller lowers it while the others parse
	}
	found := newReport()
	u.syntax.tree, _ = parser.Parse(u.Name, u.sourceFile(), found)
	u.report(found, c.lenient)
}

// compile sets u.proto. If that fails, it sets u.errs, or u.needs where an absent import may be the cause.
func (c *compiler) compile(u *unit) {
	found := newReport()
	u.syntax.lowered = c.lower(u.syntax.tree, found, u.present)
	// An error in a value hides the errors nested inside it, so each level takes another round.
	for range maxRespellings {
		text, changed := u.respell(found)
		if !changed {
			break
		}
		u.syntax.text, found = source.NewFile(u.Path, text), newReport()
		u.syntax.tree, _ = parser.Parse(u.Name, u.syntax.text, newReport())
		u.syntax.lowered = c.lower(u.syntax.tree, found, u.present)
	}
	u.report(found, c.lenient)
	if len(u.errs) > 0 || u.needs.name != "" {
		return
	}
	// The compiler emits options as raw bytes. Unmarshalling turns the standard options into fields.
	file := new(descriptorpb.FileDescriptorProto)
	data, err := fdp.DescriptorProtoBytes(u.syntax.lowered, fdp.IncludeSourceCodeInfo(c.comments))
	if err == nil {
		err = protofile.Unmarshal(data, file)
	}
	if err != nil {
		u.fail(err)
		return
	}
	if info := file.SourceCodeInfo; info != nil {
		info.ProtoReflect().SetUnknown(nil) // notes for buf's linter
	}
	u.restore(file)
	u.respellDefaults(file)
	u.proto = file
}

func (c *compiler) lower(tree *ast.File, found *report.Report, imports map[string]*unit) *ir.File {
	file, _ := c.Lower(tree, found, func(_ int, name string, _ ast.DeclImport) (*ir.File, error) {
		if name == locate.DescriptorProto {
			return c.prelude(), nil
		}
		if to := imports[name]; to != nil {
			return c.declarations(to), nil
		}
		return nil, fs.ErrNotExist
	})
	return file
}

// lowerText lowers a source that is known to be good, for others to import.
func (c *compiler) lowerText(name, text string, imports map[string]*unit) *ir.File {
	tree, _ := parser.Parse(name, source.NewFile(name, text), newReport())
	return c.lower(tree, newReport(), imports)
}

// declarations returns a linked unit in the form that the compiler imports. As
// the compiler cannot read descriptors, one from a set is printed as source.
func (c *compiler) declarations(u *unit) *ir.File {
	u.syntax.declare.Do(func() {
		if u.Source != nil {
			return
		}
		text := asEdition2024(protofile.Skim([]byte(u.printer().File())))
		imports := map[string]*unit{}
		for _, to := range u.present {
			imports[to.Name] = to
		}
		u.syntax.lowered = c.lowerText(u.Name, text, imports)
	})
	return u.syntax.lowered
}
