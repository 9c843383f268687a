//! The path by which a project links to the picture of its floor.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use cellwright_engine::project::Project;

use crate::files::{FileError, is_same};

/// What a picture's path is relative to. A project without a file has none, and uses whole paths.
pub fn folder(project_file: Option<&Path>) -> &Path {
    project_file.and_then(Path::parent).unwrap_or(Path::new(""))
}

/// The path by which a project in this file names a picture.
pub fn relative(picture: &Path, project_file: Option<&Path>) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let path = project_file.and_then(|file| pathdiff::diff_paths(whole(picture), whole(file).parent()?));
    let path = path.unwrap_or_else(|| whole(picture));
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Keeps the plan of a project that goes from one file to another.
pub fn follow(project: &mut Project, from: Option<&Path>, to: &Path) {
    for plan in project.floor.iter_mut().flat_map(|floor| &mut floor.picture) {
        plan.path = moved(&plan.path, from, to);
    }
}

/// A floor plan's path as the project must name it once it has gone from one file to another.
pub fn moved(plan: &str, from: Option<&Path>, to: &Path) -> String {
    if plan.is_empty() || from.is_some_and(|from| from.parent() == to.parent()) {
        return plan.to_owned();
    }
    // A way into the old folder and out again would break once that folder is deleted.
    let mut direct = PathBuf::new();
    for part in folder(from).join(plan).components() {
        if part == Component::ParentDir && direct.file_name().is_some() && !direct.is_symlink() {
            direct.pop();
        } else {
            direct.push(part);
        }
    }
    relative(&direct, Some(to))
}

/// Refuses to write over the picture that a project links to, of which the project holds no copy.
pub fn spare(project: &Project, project_file: Option<&Path>, out: &Path) -> Result<(), FileError> {
    let folder = folder(project_file);
    if project.floor.iter().flat_map(|floor| &floor.picture).any(|plan| is_same(&folder.join(&plan.path), out)) {
        return Err(FileError::about(out, "this file is the project's floor plan; name another"));
    }
    Ok(())
}

/// Only the header is read, which tells whether this is a picture at all.
pub fn check(path: &Path) -> Result<(), String> {
    let fault = match path.is_file().then(|| image::image_dimensions(path)) {
        None => "is not a file".to_owned(),
        Some(Ok(_)) => return Ok(()),
        Some(Err(image::ImageError::IoError(error))) if error.kind() != ErrorKind::UnexpectedEof => {
            format!("cannot be read: {error}")
        }
        Some(Err(_)) => "is not a PNG or JPEG picture with a name that ends in .png, .jpg or .jpeg to match".to_owned(),
    };
    Err(format!("{} {fault}", path.display()))
}
