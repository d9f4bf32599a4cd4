package wire

// MapEntry appends one entry of the map f.
func (w *Buffer) MapEntry(f *Field, key Key, bits uint64, data []byte) {
	mark := w.BeginEntry(f, key)
	w.Field(f.Value, bits, data)
	w.End(f, mark)
}
