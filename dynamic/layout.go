package dynamic

import "io"

// encode writes m to w, or returns it if w is nil.
func (m *Message) encode(w io.Writer, format Format, s *settings) ([]byte, error) {
	return encode(w, m.value(), format, s)
}
