use std::process::ExitCode;

#[derive(clap::Args, Default)]
pub struct InstallArgs {}

pub fn install(_args: InstallArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}

#[derive(clap::Args, Default)]
pub struct UninstallArgs {}

pub fn uninstall(_args: UninstallArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
