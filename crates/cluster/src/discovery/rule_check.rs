//! Compares the kinds and fields that a user's rules name with those that the cluster has.

use readygate_engine::Resource;
use readygate_engine::discovery::Likeness;
use readygate_health::spelling::{DeclaredFields, Name, RuleScope, UnknownName, is_field_typo};
use readygate_health::{Facts, Rules};

use super::Discovery;
use crate::client::{ApiError, api_path, escape};

impl Discovery {
    pub async fn unknown_names(&self, rules: &Rules) -> Result<Vec<UnknownName>, ApiError> {
        let mut unknown = Vec::new();
        // No cluster serves helm.sh, which stands for Helm's records.
        for scope in rules.scopes().iter().filter(|scope| !scope.group.starts_with('*') && scope.group != "helm.sh") {
            let group = &scope.group;
            if scope.kinds.is_empty() && !self.serves(group, None).await? {
                let meant = self.group_like(group).await?.map(|group| Name::Kind { group, kind: None });
                unknown.push(UnknownName { name: Name::Kind { group: group.clone(), kind: None }, meant });
            }
            for kind in &scope.kinds {
                unknown.extend(self.check_kind(scope, kind).await?);
            }
        }
        Ok(unknown)
    }

    /// The schema of `resource`, and those of the names that it or the cluster has.
    pub async fn facts(&self, names: &[Name], resource: &Resource) -> Option<Facts> {
        let defined = self.definition(resource).await.ok()?;
        if defined.is_some() && names.is_empty() {
            return defined;
        }
        let (document, api) = (self.schemas(resource).await.ok()?, &resource.api);
        let mut facts = defined.or_else(|| Facts::from_openapi(&document, &api.group, &api.version, &api.kind))?;
        for name in names {
            let is_real = match name {
                Name::Kind { group, kind } => self.serves(group, kind.as_deref()).await.ok()?,
                Name::Field(path) => path.split_last().is_some_and(|(field, above)| {
                    declared_in(&document, resource, above).is_some_and(|declared| declared.declares(field))
                }),
            };
            facts.real_names.extend(is_real.then(|| name.clone()));
        }
        Some(facts)
    }

    /// What the kind's CRD declares. None if it has none, or it may not be read: the OpenAPI document is open to all,
    /// but lacks the printer columns. It is listed, since the operator has no right to get it.
    async fn definition(&self, resource: &Resource) -> Result<Option<Facts>, ApiError> {
        let api = &resource.api;
        let name = escape(&format!("{}.{}", api.plural, api.group));
        let path =
            format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldSelector=metadata.name%3D{name}");
        match self.cluster.get(&path, "application/json").await {
            Ok(list) => Ok(Facts::from_definition(&list, &api.version)),
            Err(error) if matches!(error.code(), Some(403 | 404)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn serves(&self, group: &str, kind: Option<&str>) -> Result<bool, ApiError> {
        let is_kind = |served: &str| kind.is_none_or(|kind| kind.eq_ignore_ascii_case(served));
        Ok(self.resources_of(group).await?.iter().any(|resource| is_kind(&resource.api.kind)))
    }

    async fn check_kind(
        &self,
        RuleScope { group, fields, .. }: &RuleScope,
        kind: &str,
    ) -> Result<Vec<UnknownName>, ApiError> {
        let served = self.resources_of(group).await?;
        let Some(resource) = served.iter().find(|resource| resource.api.kind.eq_ignore_ascii_case(kind)) else {
            let closest = self.lookalikes(&format!("{group}/"), kind, true).await?.into_iter().next();
            let meant = closest.filter(|it| it.likeness <= Likeness::Typo).map(|it| Name::Kind {
                group: it.resource.api.group.clone(),
                kind: Some(it.resource.api.kind.clone()),
            });
            return Ok(vec![UnknownName {
                name: Name::Kind { group: group.clone(), kind: Some(kind.to_owned()) },
                meant,
            }]);
        };
        let document = self.schemas(resource).await?;
        let unknown = |path: &Vec<String>| {
            let (field, above) = path.split_last()?;
            let siblings = declared_in(&document, resource, above).filter(|declared| declared.prunes(field))?;
            let beside = |sibling: &String| [above, std::slice::from_ref(sibling)].concat();
            let meant =
                siblings.names.iter().find(|it| is_field_typo(field, it, fields.contains(&beside(it)))).map(beside);
            Some(UnknownName { name: Name::Field(path.clone()), meant: meant.map(Name::Field) })
        };
        Ok(fields.iter().filter_map(unknown).collect())
    }

    async fn schemas(&self, resource: &Resource) -> Result<bytes::Bytes, ApiError> {
        let path = format!("/openapi/v3{}", api_path(&resource.api.api_version));
        self.cluster.get(&path, "application/json").await
    }
}

fn declared_in(document: &[u8], resource: &Resource, path: &[String]) -> Option<DeclaredFields> {
    let api = &resource.api;
    DeclaredFields::from_openapi(document, (&api.group, &api.version, &api.kind), path)
}
