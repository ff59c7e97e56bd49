variable "size" { default = "5Gi" }
variable "replicas" {
  type    = number
  default = "2"
}
variable "env" { default = "dev" }
variable "apps" {
  type    = map(object({ size = optional(string, "1Gi"), shared = optional(bool), ports = optional(set(string), []) }))
  default = { web = {}, db = { size = "9Gi", ports = ["b", "a", "b"] } }
}

locals {
  names = ["b", "a"]
  disks = [{ name = "x", tags = ["p", "q"] }, { name = "y", tags = ["r"] }]

  cases = {
    variables  = [var.size, var.replicas, var.env, var.apps]
    arithmetic = [1 + 2 * 3, (1 + 2) * 3, 7 % 4, 7 / 2, -var.replicas + 1, 10 - 2 - 3, "2" + 1]
    logic      = [var.env == "prod" && !false || false, 1 == "1", 2 >= 2 == true, [1] != [2], null == null]
    chained    = [true ? "a" : true ? "b" : "c", false ? "a" : false ? "b" : "c", true ? false ? "a" : "b" : "c"]
    bracketed  = (false ? true : false) ? "a" : "b"
    members    = [local.disks[1].name, local.disks.0.tags[1], var.apps["db"].size, { (var.env) = 1, "a.b" : 2 }]
    splats     = [local.disks[*].name, local.disks[*].tags[0], local.disks.*.tags[0], var.apps.db[*].size]
    loops = [
      [for i, n in local.names : "${i}-${n}" if n != "a"],
      { for d in local.disks : d.name => length(d.tags) },
      { for n in ["a", "b", "a"] : n => upper(n)... },
      [for k, v in toset(local.names) : "${k}${v}"],
      [for k, v in { z = 1, a = 2 } : k],
    ]
    strings = [" a ", "tab\t\"q\" \\ \u00e9 $${x} %%{y} 100% $", "${var.replicas}", "n${var.replicas}", "a ${~"b"~} c"]
    inline  = ["%{if var.replicas > 1}many%{else}one%{endif}", "%{for n in local.names}${n},%{endfor}"]
    tries   = [try(var.apps.none.size, "x"), can(local.names[5]), can(local.names[0]), try(tonumber("x"), 0)]
    collections = [
      merge({ a = 1, b = 2 }, null, { b = 3 }), merge([{ a = 1 }, { c = 2 }]...), concat(local.names, ["c"]),
      flatten([[1], [[2], 3]]), compact(["a", "", null]), lookup({ a = 1 }, "b", 2), element(local.names, 3), one([]),
      keys(var.apps), values({ b = 1, a = 2 }), coalesce("", null, "z"), contains(local.names, "a"), sort(local.names),
      distinct(["a", "a"]), zipmap(local.names, [1, 2]), range(3), range(1, 3), min(3, 1), max(3, 1), ceil(1.2), floor(1.8),
    ]
    texts = [
      format("%s-%d-%q-%v 5%%", "a", 2, "q", true), join("/", local.names), split(",", "a,,b"), replace("a-b-c", "-", "$&"),
      lower("AB"), trimspace(" a\n"), chomp("a\n\n"), trimprefix("ab", "a"), trimsuffix("ab", "b"), substr("hello", 1, 3),
      substr("hello", -2, -1), indent(2, "a\nb"), basename("a/b.c"), dirname("a/b.c"), base64encode("é"), length("héé"),
      startswith("ab", "a"), endswith("ab", "a"), strcontains("abc", "b"), tostring(1), tobool("true"),
    ]
    encoded = [yamlencode({ b = [1, { y = null, x = [] }], a = { c = "s", d = {} } }), jsonencode({ b = "<a>", a = [true] })]
    decoded = [yamldecode("a: [1, {b: c}]"), jsondecode("{\"a\": null}"), yamldecode(file("values.tftpl.yaml"))]
    files   = [fileexists("none"), fileset(path.module, "*.tftpl*"), file("${path.module}/values.tftpl.yaml")]

    template = templatefile("${path.module}/values.tftpl", { names = local.names, on = true, size = var.size })
    plain    = <<EOT
  a: ${var.size} # \n stays
    b: $${x}
EOT
    indented = <<-EOT
      a:
        size: ${var.size}

        lines: ${"x\ny"}
      %{if var.replicas > 1}
        many: true
      %{else}
        many: false
      %{endif}
      %{for n in local.names}
        ${n}: 1
      %{endfor}
    EOT
    stripped = <<-EOT
      a:
      %{~if true~}
        b: 1
      %{~endif~}
      c:
      %{~for n in local.names~}
        - ${n}
      %{~endfor~}
      d: 1
    EOT
    half     = <<-EOT
      a:
      %{for n in local.names~}
        - ${n}
      %{endfor~}
      d: 1
    EOT
  }
}
