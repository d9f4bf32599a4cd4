package strs

import "unicode/utf8"

// AppendJSON appends s as a JSON string. It returns nil if s is not valid
// UTF-8, which JSON cannot hold.
func AppendJSON(out []byte, s string) []byte {
	out = append(out, '"')
	from := 0
	for i := plainUntil(s, 0); i < len(s); i = plainUntil(s, i) {
		r, size := rune(s[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
			if size == 1 {
				return nil
			}
			// Controls up to U+009F are escaped, since a terminal would obey them.
			if r > 0x9f {
				i += size
				continue
			}
		}
		out = append(out, s[from:i]...)
		switch r {
		case '"', '\\':
			out = append(out, '\\', byte(r))
		case '\n':
			out = append(out, `\n`...)
		case '\r':
			out = append(out, `\r`...)
		case '\t':
			out = append(out, `\t`...)
		default:
			const digits = "0123456789abcdef"
			out = append(out, '\\', 'u', '0', '0', digits[r>>4], digits[r&15])
		}
		i += size
		from = i
	}
	return append(append(out, s[from:]...), '"')
}
