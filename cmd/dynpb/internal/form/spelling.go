package form

import "bytes"

// Spelling is what an edit keeps of how a file writes base64, since the program that reads
// it next may take no other. Every other encoding has one spelling.
type Spelling struct{ URLSafe, Unpadded bool }

// Like returns s with what one value in base64 shows of its spelling. What the value does
// not show stays, such as the alphabet if it has only letters.
func (s Spelling) Like(text []byte) Spelling {
	digits := 0
	for word := range bytes.FieldsSeq(text) {
		digits += len(bytes.Trim(word, `"`))
	}
	switch {
	case bytes.ContainsAny(text, "-_"):
		s.URLSafe = true
	case bytes.ContainsAny(text, "+/"):
		s.URLSafe = false
	}
	switch {
	case bytes.ContainsRune(text, '='):
		s.Unpadded = false
	case digits%4 != 0:
		s.Unpadded = true
	}
	return s
}
