package tree

import (
	"errors"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// payloads remembers the large payloads that were opened last, so that a loop of
// reads checks and indexes each of them once. It is bounded because a builder's
// payloads come and go.
type payloads struct {
	recent [16]atomic.Pointer[Node]
	next   atomic.Uint32
}

func (p *payloads) find(t *wire.Table, data []byte) *Node {
	for i := range p.recent {
		if n := p.recent[i].Load(); n != nil && n.table == t && len(n.src) == len(data) && &n.src[0] == &data[0] {
			return n
		}
	}
	return nil
}

// Open returns the message of type t in the bytes value v. A large one is
// remembered on root, the message that the read began at, unless that is nil.
func (v *Value) Open(t *wire.Table, root *Node) (Value, error) {
	inner := Value{Field: t.Self, Depth: v.Depth.Below()}
	if v.Node != nil && v.Node.table == t {
		inner.Node = v.Node
		return inner, nil
	}
	inner.Data = v.Bytes()
	if len(inner.Data) < indexedSize || root == nil {
		return inner, t.CheckPayload(inner.Data, v.Depth)
	}
	x := root.needIndex()
	if x.opened.Load() == nil {
		x.opened.CompareAndSwap(nil, new(payloads))
	}
	opened := x.opened.Load()
	inner.Node = opened.find(t, inner.Data)
	if inner.Node != nil {
		return inner, nil
	}
	if err := t.CheckPayload(inner.Data, v.Depth); err != nil {
		return Value{}, err
	}
	inner.Keep()
	opened.recent[opened.next.Add(1)%uint32(len(opened.recent))].Store(inner.Node)
	return inner, nil
}

// Any returns the type URL of an Any, and its payload as a bytes value. An Any
// that has neither is empty: it holds nothing, and may be given any type.
func (v *Value) Any() (url string, payload Value) {
	text, _ := v.Get(v.Table().Fields[0])
	payload, _ = v.Get(v.Table().Fields[1])
	return strs.UnsafeString(text.Bytes()), payload
}

// Unpack returns the message inside an Any. For an empty Any, its Field is nil.
func (v *Value) Unpack() (Value, error) {
	url, payload := v.Any()
	if url == "" && payload.isEmpty() {
		return Value{}, nil
	}
	t, err := v.Table().Schema.ByURL(url)
	if err != nil {
		return Value{}, err
	}
	return payload.Open(t, nil)
}

// CheckPayloadTypes fails if v has an Any whose type has failed to load. It comes before work that would pass over
// such a payload as it does over one of an unknown type.
func (v *Value) CheckPayloadTypes() error {
	if t := v.Field.Element().Message; t == nil || !t.CanHoldSecret() { // as every Any can
		return nil
	}
	if v.Shape != Single {
		for at, item := range v.Items {
			if err := item.CheckPayloadTypes(); err != nil {
				return errs.PrependPath(err, at.Subscript())
			}
		}
		return nil
	}
	for p := range v.Messages {
		if why := p.Unopened(); errors.Is(why, errs.ErrUnresolved) && !errs.LacksType(why) {
			return errs.PrependPath(why, PlaceOf(p.Steps)...)
		}
		if !p.Table().CanHoldSecret() {
			p.Skip()
		}
	}
	return nil
}

// HasSecret reports whether v is a message in which a secret field is set, at any depth.
func (v *Value) HasSecret() bool {
	if v.Field == nil || !v.IsMessage() || !v.Table().CanHoldSecret() {
		return false
	}
	for p := range v.Walk {
		if len(p.Steps) > 0 && p.Field.IsSecret() {
			return true
		}
		if p.Field.Element().Class != wire.Message {
			p.Skip()
		}
	}
	return false
}
