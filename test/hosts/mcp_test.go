package hosts_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

// mcpArgument makes the test program an MCP server.
const mcpArgument = "serve-mcp"

// stock has the things that a careless JSON library would change.
var stock = `{"items":[` + strings.Repeat(`{"name":"two  spaces <\u00e9>","price":1.50,"id":12345678901234567890,"tags":[]},`, 30) + `null]}`

// serveMCP has one tool, which returns the stock with padding.
func serveMCP(in io.Reader, out io.Writer) {
	var padded bytes.Buffer
	_ = json.Indent(&padded, []byte(stock), "", "    ")
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"stock","description":"List the stock","inputSchema":{"type":"object","properties":{}}}]}`,
		"tools/call": fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, padded.String()),
	}
	for lines := bufio.NewScanner(in); lines.Scan(); {
		id := gjson.Get(lines.Text(), "id")
		if result, known := results[gjson.Get(lines.Text(), "method").Str]; known {
			fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", id.Raw, result)
		} else if id.Exists() {
			fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown method"}}`+"\n", id.Raw)
		}
	}
}

// addMCP gives the host that server, and returns a turn that calls its tool.
func (a agent) addMCP() hosttest.Turn {
	server := fmt.Sprintf(`{"mcpServers":{"shop":{"type":"stdio","command":%q,"args":[%q],"tools":["*"]}}}`, os.Args[0], mcpArgument)
	switch a.name {
	case claude:
		a.Write(filepath.Join(a.Home, ".claude.json"), server)
		return use("mcp__shop__stock", "{}")
	case copilot:
		a.Write(filepath.Join(a.Home, ".copilot", "mcp-config.json"), server)
		return use("shop-stock", "{}")
	}
	a.Write("opencode.json", fmt.Sprintf(`{"mcp":{"shop":{"type":"local","command":[%q,%q],"timeout":60000}}}`, os.Args[0], mcpArgument))
	return use("shop_stock", "{}")
}
