/* Sets apart the code that a proxy does not run before its first call. Linux maps up to 2 MB around each page that is
   touched, so mixed in with the rest it would be resident in every wrapped server. */
SECTIONS {
  .text.later : {
    *aws_lc*.rlib:*(.text*) *sqlite*.rlib:*(.text*) *tree_sitter*.rlib:*(.text*)
    *(.text.*rmcp* .text.*tokio* .text.*schemars* .text.*rusqlite* .text.*tokenizers* .text.*pulldown* .text.*toml*)
    *(.text.*ureq* .text.*rustls* .text.*webpki* .text.*aws_lc* .text.*http* .text.*url* .text.*idna* .text.*zlib*)
    *(.text.*regex* .text.*aho_corasick* .text.*similar* .text.*5ever* .text.*stemmers* .text.*gimli*)
    *(.text.*shadowshield_core*compress* .text.*shadowshield_install* .text.*shadowshield_optimize*)
    *(.text.*shadowshield_mcp*serve*)
    *(.text.*zbus* .text.*zvariant* .text.*secret_service* .text.*keyring* .text.*oauth2* .text.*shadowshield_signin*)
    *(.text.*async_io* .text.*async_exec* .text.*async_process* .text.*num_bigint* .text.*reqwest* .text.*hyper*)
    *(.text.*shadowshield_lsp* .text.*lsp_server* .text.*commands*3lsp* .text.*crossbeam_channel*)
    *(.text.*shadowshield_audit* .text.*shadowshield_ledger* .text.*zstd* .text.*jiff* .text.*leakguard*)
    *(.text.*shadowshield_engine*pipeline* .text.*shadowshield_engine*context* .text.*shadowshield_engine*expand*)
    *(.text.*shadowshield_core*shell* .text.*shadowshield_adapters*hooks* .text.*rayon* .text.*futures* .text.*chrono*)
    *(.text.*globset* .text.*6ignore* .text.*walkdir*)
  }
} INSERT AFTER .text;
