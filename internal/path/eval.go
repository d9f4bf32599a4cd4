package path

import (
	"encoding/hex"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// probe is the part of a condition that the executor is running.
type probe struct {
	condition *condition
	operand   *operand
	// others holds the values of the comparison's right side. collecting is set while the executor is gathering
	// them.
	others     []scalar
	collecting bool
}

// filtered runs a filter on one value.
func (r *runner) filtered(s *step, v *tree.Value, set bool, yield Yield) error {
	ok, err := r.holds(s.filter, v, wire.Key{})
	if !ok {
		return err
	}
	return r.run(s.next, *v, set, yield)
}

// holds reports whether an element, with its key if it has one, meets c.
func (r *runner) holds(c *condition, v *tree.Value, key wire.Key) (ok bool, err error) {
	switch c.kind {
	case exprNot:
		ok, err := r.holds(c.parts[0], v, key)
		return !ok && err == nil, err
	case exprAnd, exprOr:
		decisive := c.kind == exprOr
		for _, part := range c.parts {
			if ok, err := r.holds(part, v, key); err != nil || ok == decisive {
				return ok, err
			}
		}
		return !decisive, nil
	}
	if ok, decided := c.holdsAtOnce(v); decided {
		return ok, nil
	}
	outerMode, outerProbe, outerSearched := r.mode, r.probe, r.searched
	r.mode, r.probe = mode{lenient: true, skipAbsent: true, strict: true}, probe{condition: c}
	if c.right != nil {
		r.probe.collecting = true
		err = r.runOperand(c.right, v, key)
		r.probe.collecting = false
	}
	if err == nil {
		err = r.runOperand(&c.left, v, key)
	}
	r.mode, r.probe, r.searched = outerMode, outerProbe, outerSearched
	if isStop(err) {
		return true, nil
	}
	return false, err
}

// holdsAtOnce is the fast path of holds. It decides a condition without the executor if the operand is v itself, or
// a direct path to a value that is set and not zero. The value must be a single scalar.
func (c *condition) holdsAtOnce(v *tree.Value) (ok, decided bool) {
	o := &c.left
	if c.right != nil || o.key != nil || o.first == nil {
		return false, false
	}
	if o.first.op != opEnd {
		if v = new(*v); Peek(v, o.direct) != Set || v.IsZero() {
			return false, false
		}
	}
	if v.Shape != tree.Single || v.Field.Class == wire.Message {
		return false, false
	}
	if len(c.constants) > 0 && c.constants[0].field == v.Field && !o.length {
		var value scalar
		value.read(v)
		return c.accepts(&value, &c.constants[0].scalar), true
	}
	p := probe{condition: c, operand: o}
	return p.test(v, true), true
}

func (r *runner) runOperand(o *operand, v *tree.Value, key wire.Key) error {
	r.probe.operand, r.searched = o, nil
	if o.key != nil {
		return r.run(o.first, tree.KeyValue(o.key, key), true, nil)
	}
	return r.run(o.first, *v, true, nil)
}

// takesZero reports whether the condition, which may be nil, compares the unset field f as its zero.
func (c *condition) takesZero(f *wire.Field) bool {
	return c != nil && f.EqualsZero && c.orders == equalOnly
}

// misread returns a field of the message v that test would read, and whose data has a value that the field cannot
// hold. If there is none, it returns nil.
func (p *probe) misread(v *tree.Value) *wire.Field {
	if !v.IsMessage() || v.Table() == nil || p.condition.kind == exprHas {
		return nil
	}
	t := v.Table()
	if p.operand.oneof == "" && !t.IsTime() && t.WellKnown != wire.Wrapper || !v.HasUnknown() {
		return nil
	}
	for _, f := range t.Fields {
		if isRead := p.operand.oneof == "" || f.Oneof != nil && f.Oneof.Name == p.operand.oneof; isRead && v.Misread(f) {
			return f
		}
	}
	return nil
}

// test reports whether a match of the operand settles the condition.
func (p *probe) test(v *tree.Value, set bool) bool {
	c, f := p.condition, v.Field
	var value scalar
	switch {
	case c.kind == exprHas:
		return present(v, set)
	case f.IsUntyped() && f.Message != nil: // a record that was guessed to be a message may also be text
		return p.test(&tree.Value{Field: nameField, Data: v.Bytes()}, set)
	case p.operand.length:
		n, ok := v.Length()
		if !ok {
			return false
		}
		f, value = lengthField, scalar{class: wire.Signed, bits: uint64(n)}
	case v.Shape != tree.Single:
		return false
	case p.operand.oneof != "":
		f, value = nameField, scalar{class: wire.String, text: memberName(v, p.operand.oneof)}
	case f.Message.IsTime():
		seconds, nanos, err := f.Message.ReadTime(v.Bytes())
		if err != nil {
			return false
		}
		value = timeScalar(f.Message.WellKnown, seconds, nanos)
	case f.Class == wire.Message:
		inner, ok := v.Unwrapped()
		return ok && inner.Field.Enum == nil && p.test(&inner, set)
	default:
		value.read(v)
	}
	switch {
	case p.collecting:
		p.others = append(p.others, value)
		return false
	case c.pattern != nil:
		if c.dialect.IsHex(f) {
			value.text = hex.EncodeToString(v.Bytes())
		}
		return value.class == wire.String && c.pattern.MatchString(value.text)
	}
	if c.literal != nil {
		for i := range c.constants {
			if c.constants[i].field == f {
				return c.accepts(&value, &c.constants[i].scalar)
			}
		}
		constant, err := c.constant(f)
		return err == nil && c.accepts(&value, &constant)
	}
	for i := range p.others {
		if c.accepts(&value, &p.others[i]) {
			return true
		}
	}
	return false
}

// memberName returns the name of the member that is set in the named oneof of v, or "".
func memberName(v *tree.Value, oneof string) string {
	if v.IsMessage() {
		if o, err := v.Table().Oneof(oneof); err == nil {
			if f := v.WhichOneof(o); f != nil {
				return f.Name
			}
		}
	}
	return ""
}

func (c *condition) accepts(left, right *scalar) bool {
	order, ok := compare(left, right)
	return ok && c.orders>>(order+1)&1 != 0
}

// present reports whether a match is set. An empty list or map counts as unset.
func present(v *tree.Value, set bool) bool {
	return set && (v.Shape == tree.Single || !v.IsEmptyWhole())
}
