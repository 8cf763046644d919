package hosttest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Devin's server speaks the Connect protocol, with protobuf messages. These are the field numbers that we use.
const (
	requestMessage, requestTool           = 3, 10
	messageRole, messageText, messageCall = 2, 3, 7
	toolName                              = 1
	replyText, replyStop, replyCall       = 3, 5, 6
	callID, callTool, callInput           = 1, 2, 3

	roleUser                = "\x01"
	stopAtEnd, stopForCalls = 2, 10

	// A Connect message comes after one byte of flags and four of length.
	envelopeSize            = 5
	compressed, endOfStream = 1, 2
)

// devinServer answers Devin's requests for the model's next turn. Any other request gets an empty message.
func devinServer(m *Model) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		body, err := io.ReadAll(r.Body)
		if err != nil || len(body) < envelopeSize || !strings.HasSuffix(r.URL.Path, "/GetChatMessage") {
			return
		}
		message := body[envelopeSize:]
		if body[0]&compressed != 0 {
			unzipped, err := gzip.NewReader(bytes.NewReader(message))
			if err != nil {
				return
			}
			message, _ = io.ReadAll(unzipped)
		}
		_, _ = w.Write(slices.Concat(envelope(0, devinReply(m.answer(readDevin(string(message))))), envelope(endOfStream, "{}")))
	}
}

// readDevin joins all the user's messages in Prompt, since Devin puts some of its own first.
func readDevin(body string) Request {
	r, request := Request{Body: body}, decodeProto(body)
	for _, encoded := range request[requestMessage] {
		switch message := decodeProto(encoded); {
		case message.text(messageCall) != "":
			r.Results = append(r.Results, Result{CallID: message.text(messageCall), Text: message.text(messageText)})
		case message.text(messageRole) == roleUser:
			r.Prompt += message.text(messageText) + "\n"
		}
	}
	for _, tool := range request[requestTool] {
		r.Tools = append(r.Tools, decodeProto(tool).text(toolName))
	}
	return r
}

func devinReply(turn Turn) string {
	reply, stop := protoField(replyText, turn.Text), byte(stopAtEnd)
	for _, call := range turn.Calls {
		stop = stopForCalls
		reply += protoField(replyCall,
			protoField(callID, call.id)+protoField(callTool, call.Tool)+protoField(callInput, string(call.Input)))
	}
	return reply + string([]byte{replyStop << 3, stop})
}

func envelope(flags byte, message string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{flags}, uint32(len(message))), message...)
}

// Protobuf's wire types.
const (
	wireVarint, wireFixed64, wireBytes, wireFixed32 = 0, 1, 2, 5
)

func protoField(number uint64, value string) string {
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, number<<3|wireBytes), uint64(len(value)))) + value
}

// proto holds the bytes of each value of a protobuf message, by field number.
type proto map[uint64][]string

func (p proto) text(number uint64) string { return strings.Join(p[number], "") }

func decodeProto(encoded string) proto {
	message := proto{}
	for data := []byte(encoded); len(data) > 0; {
		tag, n := binary.Uvarint(data)
		data = data[n:]
		length, size := binary.Uvarint(data)
		switch tag & 7 {
		case wireVarint:
		case wireFixed64:
			size = 8
		case wireFixed32:
			size = 4
		case wireBytes:
			data, size = data[size:], int(length)
		}
		message[tag>>3], data = append(message[tag>>3], string(data[:size])), data[size:]
	}
	return message
}
