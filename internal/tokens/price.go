package tokens

func price(text []byte) float64 {
	var total float64
	var last byte
	for _, b := range text {
		class, first, more := byte('.'), 0.6, 0.3
		switch {
		case b|0x20 >= 'a' && b|0x20 <= 'z':
			class, first, more = 'a', 0.8, 0.1
		case b >= '0' && b <= '9':
			class, first, more = '0', 1.2, 0.25
		case b == ' ':
			class, first, more = ' ', 0.15, 0.1
		}
		if class == last {
			first = more
		}
		total, last = total+first, class
	}
	return total
}
