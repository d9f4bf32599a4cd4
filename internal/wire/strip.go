package wire

// StripUnknown returns the message b without its unknown fields, and with every other record
// as it was. Unlike the regular form that WithoutUnknown gives, that keeps an explicit zero,
// which matters if b is to be merged into another message.
func (t *Table) StripUnknown(b []byte, depth Depth) []byte {
	var w Buffer
	t.strip(&w, b, depth)
	return w.Bytes()
}

func (t *Table) strip(w *Buffer, b []byte, depth Depth) {
	for r := range Records(b) {
		f, contents := t.FieldOf(b, r), b[r.Body:r.Stop]
		if f == nil {
			continue
		}
		inner := f.Message
		if f.IsPayload() {
			url, _ := t.ReadAny(b)
			inner, _ = t.OpenAny(url, contents, depth) // a payload that cannot be opened stays as it is
		}
		switch {
		case inner != nil:
			mark := w.Begin(f)
			inner.strip(w, contents, depth.Below())
			w.End(f, mark)
		case f.HidesUnknown(b, r):
			list := NewListWriter(w, f)
			elements := f.Elements(b[r.Start:r.End])
			for elements.Next() {
				list.Add(elements.Bits, nil)
			}
			list.Close()
		default:
			w.Add(b[r.Start:r.End])
		}
	}
}
