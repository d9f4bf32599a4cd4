package dynamic

import (
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inplace"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Edit returns a builder whose writes go into m itself, which may be generated code or a dynamicpb message:
//
//	err := dynamic.Edit(request).SetField("header.tenant", tenant).ClearField("..password").Err()
//
// Each write happens whole or not at all, and is in m when it returns, so there is no need to Build. After
// an error, m has the writes before the one that failed. A message inside m stays the same Go value unless a
// write replaces it. The builder keeps no copy, so m may also be changed by other means between its calls.
// A Go message that lies in two places of m is still one message, and a write that matches both changes it once.
// A slice or a Go map is changed in place too, which any other holder of it sees.
//
// The type comes from m's descriptor. Its extensions, and the types that an Any can hold, are those of its
// file, of that file's imports, and of the generated code in the program. [Type.Edit] uses those of a load.
//
// A path of names, indexes and keys costs the same whatever the size of m, apart from copying the value that is
// read. ClearField of "..name" or "..option(…)" is one walk through m. Any other path follows its names, indexes
// and keys to the last message among them, and encodes one field there: for "nodes[3].inputs[*]", the inputs of one
// node. A mask encodes the fields that it names, and a path with ".." the field that it starts in, or all of m. A
// payload has no child builder, so write to it through its path.
func Edit(m proto.Message) *Builder {
	if b, ok := m.(*Builder); ok && b != nil {
		return b
	}
	return edit(reflectionOf(m, nil))
}

// Edit is the function [Edit] with this type's extensions, payloads and secrets. m must have the very
// descriptor that the type has.
func (t *Type) Edit(m proto.Message) *Builder {
	if t.table() == nil {
		return failedBuilder(failed("Edit", errNil("Type")))
	}
	return edit(reflectionOf(m, t.table()))
}

func edit(m protoreflect.Message, t *wire.Table, err error) *Builder {
	if err == nil && !m.IsValid() {
		err = errs.New(ErrValue, "the %s is nil or read-only", t.Name())
	}
	if err != nil {
		return failedBuilder(failed("Edit", err))
	}
	both := new(struct { // one allocation
		inplace.Family
		builder Builder
	})
	both.builder.host = both.Begin(m, t)
	return &both.builder
}

// Of returns a copy of m to read, log, walk and compare. Its type is found as for [Edit]. Required fields
// may be missing, and a nil pointer to a generated type is the empty message.
func Of(m proto.Message) (*Message, error) {
	if b, ok := m.(*Builder); ok {
		return b.build("Of", true)
	}
	message, t, err := reflectionOf(m, nil)
	if err != nil {
		return nil, failed("Of", err)
	}
	v, err := inplace.Copy(message, t, inplace.Top)
	if err != nil {
		return nil, failedBelow(t, inplace.Top, nil, "Of", err)
	}
	return messageOf(v), nil
}

// reflectionOf returns m under protoreflect, and its type, which must be t unless that is nil.
func reflectionOf(m proto.Message, t *wire.Table) (protoreflect.Message, *wire.Table, error) {
	message := reflected.Reflect(m)
	if d, ok := m.(*dynamicpb.Message); message == nil || ok && (d == nil || d.Descriptor() == nil) {
		return nil, nil, errNil("message")
	}
	switch desc := message.Descriptor(); {
	case t == nil:
		if t = inplace.TableOf(desc); t == nil {
			return nil, nil, errs.New(ErrValue, "the descriptor of %s is in no file", desc.FullName())
		}
	case t.Desc != desc:
		return nil, nil, errs.New(ErrValue, "the message is a %s with another descriptor than this %s. Use dynamic.Edit", desc.FullName(), t.Name())
	}
	return message, t, nil
}

// writeInPlace is path.WriteDirect for a builder from Edit.
func writeInPlace(h *inplace.Host, steps []tree.Step, verb tree.Verb, values []any) bool {
	last := len(steps) - 1
	if !h.Reaches(steps) {
		return false
	}
	if verb == tree.Clear && last > 0 { // to clear must not create the way to the place
		way := steps
		if steps[last].Select == tree.Field {
			way = steps[:last]
		}
		if _, set, ok := h.Find(way); !ok || !set {
			return ok
		}
	}
	e := tree.Edit{At: steps[last], Verb: verb}
	if depth := tree.DepthAt(h.Depth, steps); depth.Level > depth.Limit || !path.Convert(&converter, &e, depth, values) {
		return false
	}
	h.Write(steps[:last], &e)
	return true
}

// clearInPlace is ClearField of one ".." for a builder from Edit. It reports whether it has made the write.
func (b *Builder) clearInPlace(field any) bool {
	if b == nil || b.host == nil {
		return false
	}
	p, _ := compile(b.host.Table, field) // the caller meets the error again
	selects := p.Anywhere(b.host.Table)
	return selects != nil && b.host.ClearEverywhere(selects)
}

// childInPlace is child for a builder from Edit.
func (b *Builder) childInPlace(op string, field any, add bool) Builder {
	var scratch directScratch
	h, way := b.host, scratch.forWrite(b, nil, field, forWriting)
	if !h.Reaches(way) || !path.HoldsChild(&way[len(way)-1], add) || tree.DepthAt(h.Depth, way).Level >= h.Depth.Limit {
		var found []tree.Step
		if b.writeField(op, field, forWriting, func(n *tree.Node, p *path.Program) (err error) {
			found, err = p.FindChild(n, add)
			return err
		}).Err() != nil {
			return Builder{err: b.Err()}
		}
		way = found
	}
	child, err := h.Child(way, add)
	if err != nil {
		b.fail(b.failed(op, err))
		return Builder{err: b.Err()}
	}
	return Builder{host: child}
}

// stepsInPlace returns the steps of a direct path to read from a builder from Edit, or none.
func (s *directScratch) stepsInPlace(h *inplace.Host, field any) []tree.Step {
	if h.Family().Err != nil || !h.IsAttached() {
		return nil
	}
	return s.fromStart(h, s.steps(h.Table, holder{host: h}, field, forReading))
}

// fromStart returns steps with no index that counts from the end of a list of h, if it can.
func (s *directScratch) fromStart(h *inplace.Host, steps []tree.Step) []tree.Step {
	for i := range steps {
		if steps[i].Select == tree.Element && steps[i].Index() < 0 {
			steps = s.own(steps)
			h.FromStart(steps)
			break
		}
	}
	return steps
}

// countInPlace is inplace.Host.Count if r is a builder from Edit. Otherwise ok is false.
func countInPlace(r MessageOrBuilder, field any) (n int, isWhole, ok bool) {
	b, _ := r.(*Builder)
	if b == nil || b.host == nil {
		return 0, false, false
	}
	var scratch directScratch
	return b.host.Count(scratch.stepsInPlace(b.host, field))
}

// peekInPlace is peek for a builder from Edit.
func peekInPlace(h *inplace.Host, field any, v *tree.Value) path.Peeked {
	var scratch directScratch
	switch set, ok := h.Peek(scratch.stepsInPlace(h, field), v); {
	case !ok:
		return path.Undecided
	case set:
		return path.Set
	}
	return path.Unset
}

// excerpt is the part of a message under Edit that a path runs on.
type excerpt struct {
	// host is the innermost message that the path leads to by names, indexes and keys, and rest is the path from there.
	host *inplace.Host
	rest *path.Program
	// copied has as much of that message as rest can reach.
	copied tree.Value
}

// excerptFor returns the part of h that field reaches.
func excerptFor(h *inplace.Host, field any, use matchUse) (x excerpt, err error) {
	p, err := resolve(h.Table, holder{host: h}, field, use)
	if err != nil && !mayNeedFetching(h.Table, field, err) {
		return x, err
	}
	inner, way := h.Descend(p.Lead(use != forReading))
	x.host, x.rest = inner, p.After(way)
	scope := x.rest.Scope()
	x.copied, err = inner.ReadAt(scope)
	if err == nil && scope.Field != nil {
		err = inner.CheckElements(scope.Field)
	}
	if err != nil && len(way) > 0 {
		err = errs.PrependPath(err, tree.PlaceOf(way)...)
	}
	if err == nil && p == nil {
		x.rest, err = resolveAfterFetching(x.copied, field)
	}
	return x, err
}

// writeExcerpt is writeField for a builder from Edit.
func (b *Builder) writeExcerpt(op string, field any, use matchUse, run func(*tree.Node, *path.Program) error) *Builder {
	if b.Err() != nil {
		return b
	}
	var x excerpt
	err := b.usable()
	if err == nil {
		x, err = excerptFor(b.host, field, use)
	}
	if err == nil {
		err = x.host.Run(func(n *tree.Node) error {
			n.Reset(x.copied.Bytes())
			return run(n, x.rest)
		})
	}
	if err != nil && !errors.Is(err, errGone) {
		b.fail(b.failed(op, err))
	}
	return b
}
