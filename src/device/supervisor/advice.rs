//! What to install when OpenCL is missing.

use crate::device::protocol::DriverError;
use crate::diagnostic::Diagnostic;

/// For each family of systems: its names in `/etc/os-release`, how it installs, and its packages
/// for the loader, for PoCL and for Oclgrind.
const FAMILIES: [(&[&str], &str, [&str; 3]); 5] = [
    (&["debian", "ubuntu"], "sudo apt install", ["ocl-icd-libopencl1", "pocl-opencl-icd", "oclgrind"]),
    (&["fedora", "rhel"], "sudo dnf install", ["ocl-icd", "pocl", "oclgrind"]),
    (&["arch"], "sudo pacman -S", ["ocl-icd", "pocl", ""]),
    (&["suse", "opensuse"], "sudo zypper install", ["libOpenCL1", "pocl", ""]),
    (&["alpine"], "sudo apk add", ["opencl-icd-loader", "pocl", ""]),
];

#[derive(Clone, Copy)]
pub enum Package {
    Loader,
    Pocl,
    Oclgrind,
}

fn command_for(os_release: &str, packages: &[Package]) -> Option<String> {
    let ids =
        os_release.lines().filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")));
    let ids: Vec<&str> = ids.flat_map(|ids| ids.trim_matches('"').split([' ', '-'])).collect();
    let (_, install, names) =
        FAMILIES.iter().find(|(family, ..)| family.iter().any(|name| ids.contains(name)))?;
    let names: Vec<&str> = packages.iter().map(|&package| names[package as usize]).collect();
    (!names.contains(&"")).then(|| format!("{install} {}", names.join(" ")))
}

/// How to get these packages on this system.
pub fn install_command(packages: &[Package]) -> String {
    command_for(&std::fs::read_to_string("/etc/os-release").unwrap_or_default(), packages).unwrap_or_else(
        || match packages {
            [Package::Oclgrind] => {
                "get it from https://github.com/jrprice/Oclgrind and put it on the PATH".into()
            }
            _ if cfg!(target_os = "linux") => {
                "install your distribution's OpenCL loader and its PoCL package".into()
            }
            _ if cfg!(windows) => "install Intel's CPU Runtime for OpenCL".into(),
            _ => "use a Mac with an Intel processor, or Linux in a virtual machine".into(),
        },
    )
}

/// Tells no loader from no platform from no device. `None` for other errors.
pub fn no_opencl(error: &DriverError) -> Option<Diagnostic> {
    let (message, packages) = match error {
        DriverError::NoLoader(library) => (
            format!("no OpenCL loader is installed: {library} was not found"),
            &[Package::Loader, Package::Pocl][..],
        ),
        DriverError::NoPlatform => {
            ("no OpenCL platform is installed: the loader finds no driver".into(), &[Package::Pocl][..])
        }
        DriverError::NoDevice(platforms) => {
            (format!("no OpenCL device was found: {} has none", platforms.join(", ")), &[Package::Pocl][..])
        }
        _ => return None,
    };
    Some(Diagnostic::device(message).hint(how_to_get_a_device(packages)))
}

pub fn how_to_get_a_device(packages: &[Package]) -> String {
    format!(
        "to run kernels on the CPU: {}. For a GPU, install its vendor's driver",
        install_command(packages)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_systems_get_their_familys_command() {
        let mint = "NAME=\"Linux Mint\"\nID=linuxmint\nID_LIKE=\"ubuntu debian\"\n";
        assert_eq!(
            command_for(mint, &[Package::Loader, Package::Pocl]).unwrap(),
            "sudo apt install ocl-icd-libopencl1 pocl-opencl-icd"
        );
        assert_eq!(command_for("ID=arch", &[Package::Oclgrind]), None);
    }
}
