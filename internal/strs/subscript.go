package strs

// A subscript is what stands in a pair of a path's brackets: an index, a key, a slice or a filter.

func cutSubscript(path string) (before, subscript, after string, found bool) {
	before, rest, found := CutPath(path, "[")
	subscript, after, _ = CutPath(rest, "]")
	return before, subscript, after, found
}

// CutLastSubscript divides a path around its last pair of brackets.
func CutLastSubscript(path string) (before, subscript, after string, found bool) {
	for after = path; ; found = true {
		lead, next, rest, more := cutSubscript(after)
		if !more {
			return before, subscript, after, found
		}
		before, subscript, after = path[:len(path)-len(after)+len(lead)], next, rest
	}
}
