package dynamic

// This file answers questions about the type of a Value.

// IsWhole reports whether the value is a whole list or a whole map.
func (v Value) IsWhole() bool { return v.IsList() || v.IsMap() }

// IsMessage reports whether the value is one message.
func (v Value) IsMessage() bool { return v.IsValid() && new(v.open()).IsMessage() }

// Message returns the value as a message, or nil if it is not one message.
func (v Value) Message() *Message {
	if !v.IsMessage() {
		return nil
	}
	message, _ := As[*Message](v) // it is one
	return message
}

// TypeName names the value's type as errors do, such as "int32", "shop.Order" or
// "list of string". It is "" for the zero Value.
func (v Value) TypeName() string {
	if !v.IsValid() {
		return ""
	}
	return new(v.open()).TypeName()
}
