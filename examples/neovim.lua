-- Starts `rawiki lsp` for every file under a raw/ or wiki/ folder. Neovim 0.7 or newer.
local config = { name = "rawiki", cmd = { "rawiki", "lsp" } }
local client

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  pattern = { "*/wiki/*.md", "*/raw/*" },
  callback = function(event)
    if vim.lsp.start then
      vim.lsp.start(config)
    else
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client)
    end
    vim.keymap.set("n", "gd", vim.lsp.buf.definition, { buffer = event.buf })
    vim.keymap.set("n", "gr", vim.lsp.buf.references, { buffer = event.buf })
    vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = event.buf })
  end,
})
